"""The manual's example of `on_file_retagged`, run as it is written."""

import re
from pathlib import Path

from soundpost import hookimpl, library
from soundpost.testing import make_audio

MANUAL = Path(__file__).parents[3] / "docs/reference/plugins/hooks.md"


async def test_a_plugin_keeps_what_it_knows_of_a_retagged_file(serve_music, music):
    text, example = MANUAL.read_text(encoding="utf-8"), {"hookimpl": hookimpl}
    exec(re.search(r"### on_file_retagged\n.*?```python\n(.*?)```", text, re.DOTALL)[1], example)

    class Tempos:
        api_version = 1
        on_file_retagged = example["on_file_retagged"]

    make_audio(music / "ebb.mp3", title="Ebb")
    server = await serve_music({"tempos": Tempos})
    [before] = await server.ctx.store.read(library.copies().all)
    server.plugin("tempos").tempos = {before.audio_key: 120}
    await server.call(f"PUT /songs/{before.song_id}/tags", {"title": "Flood"})
    [after] = await server.ctx.store.read(library.copies().all)
    assert after.audio_key != before.audio_key
    assert server.plugin("tempos").tempos == {after.audio_key: 120}
