import hashlib
import shutil
from dataclasses import replace

import huggingface_hub.constants
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lm_eval_tasks.cli.main import main
from lm_eval_tasks.data import files
from lm_eval_tasks.data.sources import SOURCES
from lm_eval_tasks.errors import LogicError
from tests.support.runs import run
from tests.support.servers import Handler, serving

GRID, CHOICES = "zebralogic/grid_mode.parquet", "zebralogic/mc_mode.parquet"


@pytest.fixture
def host(data, tmp_path, monkeypatch):
    """Serves the published files on loopback, with every address pointed at it."""
    content = {name: (data / name).read_bytes() for name in SOURCES}
    content["zebralogic/prompt.txt"] = b'GRID = """' + content["zebralogic/prompt.txt"] + b'"""\n'

    class FileHandler(Handler):
        def do_GET(self):
            server.asked.append(name := self.path[1:])
            body = content.get(name, b"")
            self.close_connection = True
            self.send(200 if body else 404, body[: server.cut_at], length=len(body))

    with serving(FileHandler) as server:
        server.content, server.asked, server.cut_at = content, [], None
        server.cache = tmp_path / "cache"
        for name, source in SOURCES.items():
            monkeypatch.setitem(SOURCES, name, replace(source, url=f"{server.url}/{name}"))
        monkeypatch.delenv("LM_EVAL_LOGIC_DATA")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.setenv("LM_EVAL_LOGIC_CACHE", str(server.cache))
        yield server


@pytest.fixture
def hub(data, tmp_path, monkeypatch):
    """A mirror of the Hub that wants a token, and empty caches."""
    content = (data / GRID).read_bytes()
    revision = SOURCES[GRID].url.split("/")[-3]

    class HubHandler(Handler):
        def do_HEAD(self):
            self.send_response(200 if self.headers["Authorization"] == "Bearer hf_mine" else 401)
            self.send_header("ETag", '"one"')
            self.send_header("X-Repo-Commit", revision)
            self.send_header("Content-Length", str(len(server.content)))
            self.end_headers()

        def do_GET(self):
            server.asked.append(self.path)
            self.send(200, server.content)

    with serving(HubHandler) as server:
        server.content, server.asked, server.cache = content, [], tmp_path / "cache"
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.delenv("LM_EVAL_LOGIC_DATA")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.setenv("LM_EVAL_LOGIC_CACHE", str(server.cache))
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_TOKEN", "hf_mine")
        yield server


def rewritten(path, change):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(change(pq.read_table(path).to_pylist())), sink)
    return sink.getvalue().to_pybytes()


def masked(rows):
    for row in rows:
        row["solution"]["rows"] = [["___"] * len(cells) for cells in row["solution"]["rows"]]
    return rows


def test_a_task_downloads_once_with_a_progress_bar(host, capsys):
    for _ in range(2):
        result = run(lambda _: "", "zebralogic", limit=1)
    assert sorted(host.asked) == [GRID, "zebralogic/prompt.txt"]
    assert "346k" in capsys.readouterr().err
    assert (
        result.config["metadata"]["data_sha256"] == hashlib.sha256(host.content[GRID]).hexdigest()
    )


def test_the_data_command_mends_a_folder_and_keeps_what_differed(host, data, tmp_path, capsys):
    folder = tmp_path / "offline"
    assert main(["data", str(folder)]) == 0
    for edit in (b"mine", b"mine too"):
        (folder / GRID).write_bytes(edit)
        assert main(["data", str(folder)]) == 0
    kept = {path.read_bytes(): path for path in folder.rglob("*.bak")}
    assert kept.keys() == {b"mine", b"mine too"}
    assert f"is kept as {kept[b'mine too']}" in capsys.readouterr().out
    assert all((folder / name).read_bytes() == (data / name).read_bytes() for name in SOURCES)


@pytest.mark.parametrize("fault", ["masked", "damaged", "half", "missing", "offline"])
def test_a_bad_download_is_refused_by_name_and_not_kept(host, data, fault, monkeypatch):
    if fault == "masked":
        host.content[GRID] = rewritten(data / GRID, masked)
    elif fault == "damaged":
        host.content[GRID] = host.content[GRID][:1000]
    elif fault == "half":
        host.cut_at = 100_000
    elif fault == "missing":
        del host.content[GRID]
    else:
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    why = fault if fault in ("masked", "damaged") else ""
    with pytest.raises(
        LogicError, match=f"{GRID}.*{why}.*LM_EVAL_LOGIC_DATA.*zebralogic_generated"
    ):
        run(lambda _: "", "zebralogic")
    assert not [path for path in host.cache.rglob("*") if path.is_file()]


def test_a_damaged_cache_is_replaced(host):
    good = files.read_bytes(GRID)
    (host.cache / GRID).write_bytes(good[:-1])
    assert files.read_bytes(GRID) == (host.cache / GRID).read_bytes() == good


def test_the_questions_are_checked_by_their_rows(host, data):
    host.content[CHOICES] = rewritten(data / CHOICES, lambda rows: rows[1:])
    with pytest.raises(LogicError, match="3,258 rows"):
        files.read_rows(CHOICES)
    host.content[CHOICES] = rewritten(data / CHOICES, lambda rows: rows)
    assert len(files.read_rows(CHOICES)) == 3259


def test_the_users_folder_is_checked_and_left_alone(host, data, tmp_path, monkeypatch):
    folder = tmp_path / "mine"
    monkeypatch.setenv("LM_EVAL_LOGIC_DATA", str(folder))
    with pytest.raises(LogicError, match=r"grid_mode.parquet cannot be read"):
        files.read_rows(GRID)
    (folder / GRID).parent.mkdir(parents=True)
    shutil.copyfile(data / CHOICES, folder / GRID)
    with pytest.raises(LogicError, match=r"grid_mode.parquet is refused: it is damaged"):
        files.read_rows(GRID)
    assert (folder / GRID).exists()
    assert not host.asked


def test_the_hub_gets_the_token_and_its_cache_serves_offline(hub, monkeypatch):
    assert files.read_bytes(GRID) == hub.content
    shutil.rmtree(hub.cache)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert files.read_bytes(GRID) == hub.content
    assert hub.asked == [SOURCES[GRID].url.removeprefix("https://huggingface.co")]


def test_a_bad_copy_in_the_hubs_cache_is_never_used(hub, monkeypatch):
    good, hub.content = hub.content, hub.content[:1000]
    with pytest.raises(LogicError, match="is refused: it is damaged"):
        files.read_bytes(GRID)
    hub.content = good
    monkeypatch.setenv("HF_TOKEN", "hf_expired")
    with pytest.raises(LogicError, match=r"could not be downloaded.*401"):
        files.read_bytes(GRID)
    monkeypatch.setenv("HF_TOKEN", "hf_mine")
    assert files.read_bytes(GRID) == good


def test_what_release_0_1_cached_is_not_downloaded_again(hub):
    (hub.cache / GRID).parent.mkdir(parents=True)
    (hub.cache / GRID).write_bytes(hub.content)
    assert files.read_bytes(GRID) == hub.content
    assert not hub.asked
