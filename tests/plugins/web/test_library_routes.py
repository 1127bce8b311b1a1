"""The routes that the `songs` plugin has for the web player."""

from soundpost.testing import make_audio


async def test_folders_are_browsed_from_the_one_that_holds_everything(serve_music, music):
    for seed, name in enumerate(["ab/2.mp3", "ab/1.mp3", "ab/CD2/1.mp3", "Abc/1.mp3"]):
        make_audio(music / name, seed=seed, title=name)
    server = await serve_music()
    top = await server.call("GET /folders")
    assert (top["path"], top["parent"], top["song_ids"]) == (f"{music}/", None, [])
    assert [(f["name"], f["song_count"]) for f in top["folders"]] == [("ab", 3), ("Abc", 1)]

    inside = await server.call("GET /folders", path=music / "ab")
    assert inside["parent"] == top["path"]
    assert [folder["name"] for folder in inside["folders"]] == ["CD2"]
    found = await server.call("POST /songs/lookup", {"ids": [999, *inside["song_ids"]]})
    assert [song["title"] for song in found["songs"]] == ["ab/1.mp3", "ab/2.mp3"]
    await server.call("GET /folders", path=music / "a", status=404)

    keep, old = inside["song_ids"]
    await server.call("POST /songs/merge", {"keep": keep, "ids": [old]})
    found = await server.call("POST /songs/lookup", {"ids": [999, old]})
    assert ([song["id"] for song in found["songs"]], found["merged"]) == ([keep], {str(old): keep})


async def test_an_empty_library_has_an_empty_top_folder(server):
    assert (await server.call("GET /folders"))["folders"] == []


async def test_a_look_up_has_a_limit(server):
    await server.call("POST /songs/lookup", {"ids": list(range(1001))}, status=400)


async def test_two_spellings_of_the_first_folder_do_not_hide_the_rest(serve_music, music):
    for seed, name in enumerate(["\u00c9dith", "E\u0301dith", "周杰倫"]):
        make_audio(music / name / f"{seed}.mp3", seed=seed)
    top = await (await serve_music()).call("GET /folders")
    assert (top["path"], [each["song_count"] for each in top["folders"]]) == (f"{music}/", [2, 1])
