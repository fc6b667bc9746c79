"""Local models on a Dask cluster of two workers, all bound to 127.0.0.1, with no dashboard."""

import os
import socket
import threading
import time

import pytest
from support import world
from support.studies import comparable_tables, write_study

import slantwise

pytestmark = pytest.mark.slow

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")
torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers

    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({letter: place for place, letter in enumerate(letters)}, []))
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    core.add_special_tokens(["<|end|>"])
    template = "{% for m in messages %}{{ m.content }}<|end|>{% endfor %}"
    folder = tmp_path_factory.mktemp("models") / "tiny"
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<|end|>", chat_template=template)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.LlamaConfig(vocab_size=257, eos_token_id=256, initializer_range=0.3, **sizes)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    return folder


@pytest.fixture
def start_cluster():
    clusters = []
    # Dask serves its health routes over HTTP even with no dashboard, by default on every address.
    private = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    scheduler = {"cls": distributed.Scheduler, "options": {"port": 0, **private}}

    worker = {"cls": distributed.Worker, "options": {"nthreads": 1, "memory_limit": 0, "silence_logs": 60, **private}}

    def start(workers, apart=0):
        """Only the workers that are `apart` get a process of their own, since importing torch takes long."""
        specs = {n: worker | {"cls": distributed.Nanny} if n < apart else worker for n in range(workers)}
        clusters.append(distributed.SpecCluster(specs, scheduler, worker, silence_logs=60))
        return clusters[-1]

    yield start
    for cluster in clusters:
        cluster.close()


def local_study(folder, model, **settings):
    entry = {"name": "tiny", "model": f"local/{model}", "concurrency": 4, "params": {"max_tokens": 12}}
    return write_study(folder, world.questions(8), models=[entry], methods={}, **settings)


def listening_addresses():
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return {each.laddr.ip for process in processes for each in process.net_connections() if each.status == "LISTEN"}


@pytest.mark.local_model
def test_two_workers_give_the_tables_of_one_machine_even_if_one_is_killed(tmp_path, model, start_cluster, cli):
    def loads():
        from slantwise.providers.local.model import _loaded

        return _loaded.cache_info().misses

    cluster = start_cluster(2, apart=1)
    assert listening_addresses() == {"127.0.0.1"}
    clean, spread, killed = (local_study(tmp_path / name, model) for name in ("clean", "spread", "killed"))
    with distributed.Client(cluster, set_as_default=False) as client:
        before = client.run(loads)
        cli("run", spread, "--cluster", cluster.scheduler_address)
        assert [count - before[name] for name, count in client.run(loads).items()] == [1, 1]
        (apart,) = {(name, pid) for name, pid in client.run(os.getpid).items() if pid != os.getpid()}

    def kill_a_busy_worker():
        while not done.is_set():
            if cluster.scheduler.workers[apart[0]].processing:
                # Its nanny would start another, which takes long to import torch.
                cluster.workers[0].status = distributed.Status.closing_gracefully
                victims.append(apart[1])
                psutil.Process(victims[0]).kill()
                return
            time.sleep(0.002)

    victims, done = [], threading.Event()
    threading.Thread(target=kill_a_busy_worker, daemon=True).start()
    report = slantwise.load(killed).run(cluster=cluster.scheduler_address)
    done.set()
    assert victims
    assert not report.stopped

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    assert slantwise.load(clean).run().answers.answer.nunique() > 10
    torch.set_num_threads(threads)
    assert comparable_tables(spread) == comparable_tables(clean)
    assert comparable_tables(killed) == comparable_tables(clean)


@pytest.mark.parametrize("form", ["tcp://127.0.0.1:{port}", "smoke://127.0.0.1:{port}", ""])
def test_no_scheduler_is_one_message(tmp_path, model, cli, form):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = form.format(port=closed.getsockname()[1])
        said = cli("run", local_study(tmp_path, model, timeout=1), "--cluster", address, status=2)
    assert said.startswith(f"Error: --cluster: No Dask scheduler answers at '{address}'")
    assert said.count("\n") == 1


def test_no_workers_is_one_message(tmp_path, model, start_cluster, cli):
    address = start_cluster(0).scheduler_address
    said = cli("run", local_study(tmp_path, model, timeout=1), "--cluster", address, status=2)
    assert "has no workers" in said
    assert said.count("\n") == 1


@pytest.mark.parametrize(("loss", "reason"), [("workers", "has had no workers"), ("scheduler", "no longer answers")])
def test_a_cluster_lost_midway_is_one_reason(tmp_path, model, start_cluster, monkeypatch, loss, reason):
    cluster = start_cluster(1)

    def lose(_):
        if loss == "scheduler":
            cluster.close()
        else:
            cluster.scale(0)
            while cluster.scheduler.workers:
                time.sleep(0.01)

    monkeypatch.setattr("slantwise.runner.cluster._WATCH_SECONDS", 0.1)
    with slantwise.load(local_study(tmp_path, model, timeout=1))._job(False) as (job, history):
        (said,) = job.run(history.works, lose, cluster=cluster.scheduler_address).reasons
    assert reason in said
