use judge::*;

use super::answer;

/// Word 0 is "not", and word 1 is "good". In every second sentence they are next to each other.
fn sentences(random: &mut Generator, count: usize) -> (Tensor, Tensor) {
    let mut words = Vec::new();
    for number in 0..count {
        let mut sentence = [0; 6].map(|_| 2 + random.below(4) as i64);
        let not = random.below(5) as usize;
        let good = (not + if number % 2 == 0 { 1 } else { 2 + random.below(4) as usize }) % 6;
        (sentence[not], sentence[good]) = (0, 1);
        words.extend(sentence);
    }
    let words = Tensor::eye(6).index_select(0, &Tensor::new(words, count * 6)).view([count, 6, 6]);
    (words, Tensor::from([-1.0, 1.0]).repeat([count / 2]).unsqueeze(1))
}

fn logits(words: &Tensor, [filters, verdict, bias]: &[Tensor; 3]) -> Tensor {
    let matches =
        words.transpose(1, 2).conv1d(&filters.t().view([16, 6, 2]), None, &Sliding::new());
    matches.max_over(2).matmul(verdict) + bias
}

pub fn check(case: &mut Case) -> Verdict {
    let mut random = case.generator();
    let start = [random.randn([12, 16]) * 0.3, random.randn([16, 1]) * 0.3, Tensor::ones([1])];
    let [few, seen, unseen] = [2, 100, 500].map(|count| sentences(&mut random, count));
    let trained = start.each_ref().map(|it| it.copy().requires_grad());
    let (words, parameters) = (lend(&few.0), trained.each_ref().map(lend));
    close(call!(case, forward(&words, &parameters)), logits(&few.0, &start))?;
    let (words, signs) = (lend(&seen.0), lend(&seen.1));
    call!(case, train(&words, &signs; &parameters));
    learned(&start, &trained, logits(&unseen.0, &trained) * unseen.1, 0.9)
}
