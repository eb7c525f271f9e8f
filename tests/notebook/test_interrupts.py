"""The stop button keeps the variables. Only a second press kills."""


def interrupt_on(kernel, *cues):
    def listen(message):
        if message["msg_type"] == "stream" and any(c in message["content"]["text"] for c in cues):
            kernel.manager.interrupt_kernel()

    return listen


def test_variables_survive_an_interrupted_training_loop(kernel):
    kernel.run("""
        let points = Pattern::Xor.sample(100, 1);
        let model = Sequential::new().then(Linear::new(2, 16)).then(Relu).then(Linear::new(16, 2));
        let mut optimizer = Adam::new(model.parameters(), 0.05);
        let mut steps = 0;""")
    training = """
        loop {
            optimizer.zero_grad();
            cross_entropy(&model.forward(&points.inputs), &points.labels).backward();
            optimizer.step();
            steps += 1;
            if steps == 300 { println!("trained"); }
        }"""
    assert kernel.attempt(training, interrupt_on(kernel, "trained")).reply["ename"] == "Interrupted"
    assert int(kernel.run("steps").result) >= 300
    score = kernel.run("accuracy(&model.forward(&points.inputs), &points.labels)")
    assert float(score.result) > 0.95


def test_an_interrupt_inside_no_grad_leaves_recording_on(kernel):
    cell = kernel.attempt(
        'no_grad(|| { println!("inside"); loop { let _ = Tensor::ones([2]) + 1; } });',
        interrupt_on(kernel, "inside"),
    )
    assert cell.reply["ename"] == "Interrupted"
    assert kernel.run("(Tensor::ones([2]).requires_grad() + 1).is_tracked()").result == "true"


def test_a_second_interrupt_kills_a_loop_that_never_calls_the_library(kernel):
    kernel.run("let doomed = 1;")
    cell = kernel.attempt(
        'println!("spinning"); loop { std::hint::spin_loop(); }',
        interrupt_on(kernel, "spinning", "interrupt again"),
    )
    assert cell.reply["ename"] == "Killed"
    assert "doomed" in cell.report
    assert kernel.run("Tensor::ones([3]).sum().item()").result == "3.0"


def test_an_interrupt_between_cells_stops_nothing(kernel):
    kernel.manager.interrupt_kernel()
    kernel.client.kernel_info(reply=True, timeout=10)
    assert kernel.run("Tensor::ones([3]).sum().item()").result == "3.0"
