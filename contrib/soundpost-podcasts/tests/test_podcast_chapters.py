import json

import mutagen.id3

from soundpost.testing import make_audio
from soundpost_podcasts.testing import Show


async def test_chapters_come_from_the_feed_a_file_or_the_audio(start_server, origin, tmp_path):
    frames = mutagen.id3.ID3(path := make_audio(tmp_path / "a.mp3", 40, title="A"))
    for start, title in {0: "Heard", 30: "Tagged"}.items():
        named = [mutagen.id3.TIT2(text=[title])]
        frames.add(mutagen.id3.CHAP(title, 1000 * start, 40_000, sub_frames=named))
    frames.save()
    entries = [
        {"startTime": 20.25, "title": "Filed"},
        {"startTime": 10, "img": "https://show.example/a.png", "toc": False},
        {"startTime": "soon"},
        {"startTime": 0, "title": "Opening"},
    ]
    file = origin.serve("/c.json", json.dumps({"version": "1.2.0", "chapters": entries}).encode())
    show = Show(origin, "Tides")
    for tags in (
        '<psc:chapters version="1.2"><psc:chapter start="00:00:15" title="Fed"/></psc:chapters>',
        f'<podcast:chapters url="{file}" type="application/json+chapters"/>',
        f'<podcast:chapters url="{origin.url}/absent" type="application/json+chapters"/>',
        "",
    ):
        show.publish(tags, path.read_bytes())
    server = await start_server(["podcasts"], settings={"network.allow": [origin.url]})
    await server.call("POST /podcasts", {"url": show.url}, status=201)

    found = []
    for episode in reversed((await server.call("GET /podcasts/episodes"))["episodes"]):
        line = f"GET /songs/{episode['song']['id']}/chapters"
        chapters = (await server.call(line))["chapters"]
        found.append({round(each["position"]): each["title"] for each in chapters})
    tagged = {0: "Heard", 30: "Tagged"}
    assert found == [{0: "Tides 1", 15: "Fed"}, {0: "Opening", 20: "Filed"}, tagged, tagged]
    await (await server.as_user("Mia")).call(line, status=404)
