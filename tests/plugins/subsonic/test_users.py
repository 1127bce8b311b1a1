from plugins.subsonic.support import column, token
from soundpost.testing import PASSWORD, USERNAME, make_audio


async def test_an_administrator_manages_users_and_their_folders(start_server, tmp_path, connect):
    for seed, name in enumerate(("kids", "rest")):
        make_audio(tmp_path / name / "1.mp3", 1, seed=seed, title=name)
    folders = [str(tmp_path / "kids"), str(tmp_path / "rest")]
    server = await start_server(settings={"scanner.folders": folders, "scanner.watch": False})
    await server.scan_ended()
    app = await connect(server)
    kids, rest = column((await app("getMusicFolders"))["musicFolder"], "id")
    await app("createUser", username="Kit", password="enc:6b6974", musicFolderId=kids)
    kit = app.using(u="Kit", p="kit")
    assert column((await kit("getMusicFolders"))["musicFolder"], "name") == ["kids"]
    assert await kit.code("stream", id=(await app.ids())["rest"]) == 70

    await app("updateUser", username="Kit", shareRole="true")
    user = await kit("getUser", username="Kit")
    assert (user["folder"], user["shareRole"], user["adminRole"]) == ([kids], True, False)
    assert (await app("getUsers"))["user"][1] == user
    await app("updateUser", username="Kit", playlistRole="false", musicFolderId=[kids, rest])
    assert (await server.call("GET /users/2"))["role"] == "guest"
    assert (await kit("getUser", username="Kit"))["folder"] == [kids, rest]
    assert await app.code("updateUser", username="Kit", musicFolderId=12345) == 70

    await kit("changePassword", username="Kit", password="new")
    assert (await kit.code(), await app.using(u="Kit", p="new").code()) == (40, None)
    await app("deleteUser", username="Kit")
    assert await app.using(u="Kit", p="new").code() == 40


async def test_a_member_manages_nobody_and_has_their_own_app_passwords(bare, connect):
    mia = await connect(await bare.server.as_user("Mia"))
    assert await mia.code() == 41  # with the administrator's name
    mia = mia.using(**token(password := mia.password) | {"u": "Mia"})
    assert await mia.using(apiKey=password)("tokenInfo") == {"username": "Mia"}
    assert await mia.using(u="Mia", p=bare.password).code() == 40
    for endpoint in "getUser getUsers createUser updateUser deleteUser changePassword".split():
        for name in (USERNAME, "nobody"):
            assert await mia.code(endpoint, username=name, password="x") == 50
    assert await mia.code("startScan") == 50
    await mia.server.call("DELETE /apps/phone")
    assert (await mia.code(), await bare.code()) == (41, None)


async def test_an_app_password_does_not_lead_to_an_administrators_password(bare):
    new = {"username": "Mia", "password": "hers", "adminRole": "true"}
    assert await bare.code("createUser", **new) == 50
    for endpoint in ("changePassword", "updateUser"):
        assert await bare.code(endpoint, username=USERNAME, password="taken") == 50
    owner = bare.using(u=USERNAME, p=PASSWORD)
    assert "last administrator" in (await owner.error("deleteUser", username=USERNAME))["message"]
    await owner("createUser", **new)
    assert (await bare("getUser", username="Mia"))["adminRole"]


async def test_a_limit_to_a_folder_inside_a_music_folder(serve_music, music, connect):
    for seed, path in enumerate(["Kids/a", "Kids/Tales/CD1/b", "Kids 2/c", "Kidsgrove/d", "e"]):
        make_audio(music / f"{path}.mp3", seed=seed)
    app = await connect(server := await serve_music())
    limits = {"folders": [f"{music}/Kidsgrove/../Kids/"]}
    await server.call(
        "POST /users", {"name": "Kit", "password": "kit", "limits": limits}, status=201
    )
    kit = app.using(u="Kit", p="kit")
    [whole] = column((await kit("getMusicFolders"))["musicFolder"], "id")
    assert column((await kit("getIndexes"))["index"][0]["artist"], "name") == ["Kids"]
    await app("updateUser", username="Kit", musicFolderId=whole)  # as it was shown
    assert (await server.call("GET /users/2"))["limits"]["folders"] == [f"{music}/Kids"]

    (music / "Kids/a.mp3").rename(music / "a.mp3")
    (music / "e.mp3").rename(music / "Kids/e.mp3")
    await server.scan()
    assert set("abcde").intersection(await kit.ids()) == {"b", "e"}
    assert await kit.code("stream", id=(await app.ids())["a"]) == 70
    wrong = {"limits": {"folders": [f"{music}/Kdis"]}}
    refusal = await server.call("PUT /users/2", wrong, status=400)
    assert refusal["error"].endswith(f"nor a folder in one. They are: {music}.")


async def test_a_limit_to_one_disc_of_an_album(serve_music, music, connect):
    for seed, path in enumerate(["Böx/CD1/a", "Böx/CD10/b", "Set (Disc 1)/c", "Set (Disc 2)/d"]):
        make_audio(music / f"{path}.mp3", seed=seed, album=path[:3])
    app = await connect(server := await serve_music())
    folders = [str(music / "Böx/CD1"), str(music / "Set (Disc 2)")]
    await server.as_user("Kit", password="kit", limits={"folders": folders})
    kit = app.using(u="Kit", p="kit")
    assert set("abcd").intersection(await kit.ids()) == {"a", "d"}

    (music / "Böx/CD1/a.mp3").rename(music / "Böx/CD10/a.mp3")
    (music / "Böx/CD10/b.mp3").rename(music / "Böx/CD1/b.mp3")
    await server.scan()
    assert set("abcd").intersection(await kit.ids()) == {"b", "d"}


async def test_a_linked_music_folder_is_no_part_of_the_one_around_it(serve_music, music, connect):
    make_audio(music / "open.mp3")
    (music / "link").symlink_to(make_audio(music.parent / "own/private.mp3", seed=1).parent)
    server = await serve_music(settings={"scanner.folders": [str(music), str(music / "link")]})
    await server.as_user("Kit", password="kit", limits={"folders": [str(music)]})
    app = await connect(server)
    assert set(await app.ids()) > {"open", "private"}
    assert {"open", "private"}.intersection(await app.using(u="Kit", p="kit").ids()) == {"open"}
