pub fn to_column_major(rows: &[Vec<f32>]) -> Vec<f32> {
    let mut flat = vec![0.0; rows.len() * rows[0].len()];
    for (i, row) in rows.iter().enumerate() {
        for (j, &value) in row.iter().enumerate() {
            flat[j * rows.len() + i] = value;
        }
    }
    flat
}
