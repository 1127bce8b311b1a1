"""The one table of what can be said about a song. To add a field, add a row."""

import re
from collections.abc import Mapping
from typing import Any

import attrs

from soundpost.text import fold, split_names

NAME_SEPARATOR = "; "
YEARS = range(1000, 2200)
_WITH_PART = re.compile(r"(.*?\S) \(([^()]*(?:\([^()]*\)[^()]*)*)\)")


def _words(text: str | frozenset[str]) -> frozenset[str]:
    return frozenset(text.split() if isinstance(text, str) else text)


def _keys(text: str | tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(None, text.split("|") if isinstance(text, str) else text))


@attrs.frozen
class Field:
    """A field, and how each tag format spells it.

    Of spellings that are joined with `|`, the first is written and all are read. A format that
    has none keeps the field under its Vorbis name. In ID3 and MP4, a spelling that is no frame or
    atom names a `TXXX` or a free-form one. A field with no Vorbis name is in no file.
    """

    name: str
    type: Any = str
    vorbis: tuple[str, ...] = attrs.field(default="", kw_only=True, converter=_keys)
    id3: tuple[str, ...] = attrs.field(default="", kw_only=True, converter=_keys)
    mp4: tuple[str, ...] = attrs.field(default="", kw_only=True, converter=_keys)
    asf: tuple[str, ...] = attrs.field(default="", kw_only=True, converter=_keys)
    ape: tuple[str, ...] = attrs.field(default="", kw_only=True, converter=_keys)
    riff: tuple[str, ...] = attrs.field(default="", kw_only=True, converter=_keys)
    within: range = attrs.field(default=range(1, 10_000), kw_only=True)
    """What a whole number may be."""
    total: str = attrs.field(default="", kw_only=True)
    """The field that may follow it after a slash, as in 3/12."""
    fallback: tuple[str, ...] = attrs.field(default="", kw_only=True, converter=_keys)
    """The fields whose tags are read where this one's gives nothing."""
    year_of: str = attrs.field(default="", kw_only=True)
    """The date whose tags it shares. An edit of one changes the other."""
    describes: str = attrs.field(default="", kw_only=True)
    """The field that it says more about. An edit of that one clears it."""
    choices: Mapping[str, str] = attrs.field(factory=dict, kw_only=True, hash=False)
    """What each text in its tag means, where only these are allowed."""
    label: str = attrs.field(kw_only=True)
    group: str = attrs.field(default="", kw_only=True)
    """The heading under which a form shows it."""
    uses: frozenset[str] = attrs.field(default="", kw_only=True, converter=_words)
    """What is done with it, in these words:

    - `several`: it may have several values, which are joined with `; `.
    - `credited`: its values are artists, and its name is their role.
    - `dated`: it is a date such as `1968`, `1968-11` or `1968-11-22`.
    - `lines`: its text may have several lines.
    - `listed`: its values are indexed, so that one can browse by it.
    - `shared`: an album has the value that most of its songs have.
    - `searched`, `sorted`, `edited`, `sent`: by a keyword, by a list, by the owner, to players.
    """

    blank: Any = attrs.field(init=False)
    """Its value while it is unknown. A gain of 0 is known, so a decimal's is None."""

    @label.default
    def _label(self) -> str:
        return self.name.replace("_", " ").capitalize()

    @blank.default
    def _blank(self) -> Any:
        return None if self.type is float else self.type()

    @property
    def tag(self) -> str:
        """Its key in `Tags.values`, or empty if it is in no file."""
        return self.vorbis[0] if self.vorbis else ""

    @property
    def spellings(self) -> list[str]:
        """Those of all formats, in lower case."""
        formats = self.vorbis, self.id3, self.mp4, self.asf, self.ape, self.riff
        return [key.lower() for keys in formats for key in keys]

    def split(self, text: str) -> list[str]:
        """The values that a text holds."""
        return split_names(text) if "several" in self.uses else [text]

    def name_and_part(self, value: str) -> tuple[str, str]:
        """Who a value credits, and for what. Taggers write a performer as `Ada Quill (violin)`."""
        match = _WITH_PART.fullmatch(value) if self.name == "performer" else None
        return (match[1], match[2]) if match else (value, "")


def _group(heading: str, *fields: Field) -> list[Field]:
    return [attrs.evolve(field, group=heading) for field in fields]


def _with_year(name: str, date: Field, **options: Any) -> tuple[Field, Field]:
    return Field(name, int, vorbis=date.tag, within=YEARS, year_of=date.name, **options), date


_PLAIN = "edited sent"
_CREDIT = "several credited searched edited sent"

# fmt: off
FIELDS = {field.name: field for field in [
    Field("title", uses="searched sorted edited sent",
          vorbis="title", id3="TIT2", mp4="©nam", asf="Title", ape="Title", riff="INAM"),
    Field("artist", uses=f"{_CREDIT} sorted", fallback="album_artist",
          vorbis="artist", id3="TPE1", mp4="©ART", asf="Author", ape="Artist", riff="IART"),
    Field("album", uses="searched sorted edited sent",
          vorbis="album", id3="TALB", mp4="©alb", asf="WM/AlbumTitle", ape="Album", riff="IPRD"),
    Field("album_artist", uses="several searched edited sent",
          vorbis="albumartist|album artist|album_artist",
          id3="TPE2", mp4="aART", asf="WM/AlbumArtist", ape="Album Artist"),
    Field("track", int, uses="sorted edited sent", total="track_total",
          vorbis="tracknumber|track",
          id3="TRCK", mp4="trkn", asf="WM/TrackNumber", ape="Track", riff="ITRK|IPRT"),
    Field("track_total", int, vorbis="tracktotal|totaltracks", asf="TotalTracks"),
    Field("disc", int, uses=_PLAIN, within=range(1, 1000), total="disc_total",
          vorbis="discnumber|disc", id3="TPOS", mp4="disk", asf="WM/PartOfSet", ape="Disc"),
    Field("disc_total", int, uses="sent", within=range(1, 1000),
          vorbis="disctotal|totaldiscs", asf="TotalDiscs"),
    *_with_year("year", uses="sorted edited sent", fallback="original_date|release_date",
                date=Field("date", uses="dated shared edited sent", vorbis="date|year",
                           id3="TDRC|TYER", mp4="©day", asf="WM/Year", ape="Year", riff="ICRD")),
    Field("genre", uses="several listed sorted edited sent",
          vorbis="genre", id3="TCON", mp4="©gen", asf="WM/Genre", ape="Genre", riff="IGNR"),
    *_group(
        "Work",
        Field("work", uses="listed searched edited sent", vorbis="work", mp4="©wrk", asf="WM/Work"),
        Field("movement", uses="searched edited sent",
              vorbis="movementname|movement name", id3="MVNM", mp4="©mvn"),
        Field("movement_number", int, uses=_PLAIN, total="movement_total",
              vorbis="movement|movementnumber", id3="MVIN", mp4="©mvi"),
        Field("movement_total", int, uses="sent", vorbis="movementtotal", mp4="©mvc"),
    ),
    *_group(
        "Credits",
        Field("composer", uses=f"{_CREDIT} sorted",
              vorbis="composer", id3="TCOM", mp4="©wrt", asf="WM/Composer", riff="IMUS"),
        Field("conductor", uses=_CREDIT, vorbis="conductor", id3="TPE3", asf="WM/Conductor"),
        Field("ensemble", uses=_CREDIT, vorbis="ensemble|orchestra"),
        Field("performer", uses=_CREDIT, vorbis="performer", id3="TMCL"),
        Field("lyricist", uses=_CREDIT, vorbis="lyricist", id3="TEXT", asf="WM/Writer"),
        Field("writer", uses=_CREDIT, vorbis="writer", riff="IWRI"),
        Field("arranger", uses=_CREDIT, vorbis="arranger", id3="TIPL:arranger"),
        Field("remixer", uses=_CREDIT,
              vorbis="remixer", id3="TPE4", asf="WM/ModifiedBy", ape="MixArtist"),
        Field("producer", uses=_CREDIT,
              vorbis="producer", id3="TIPL:producer", asf="WM/Producer", riff="IPRO"),
        Field("engineer", uses=_CREDIT,
              vorbis="engineer", id3="TIPL:engineer", asf="WM/Engineer", riff="IENG"),
        Field("mixer", uses=_CREDIT, vorbis="mixer", id3="TIPL:mix", asf="WM/Mixer"),
        Field("dj_mixer", uses=_CREDIT, label="DJ mixer",
              vorbis="djmixer", id3="TIPL:DJ-mix", asf="WM/DJMixer"),
        Field("director", uses=_CREDIT, vorbis="director", mp4="©dir", asf="WM/Director"),
    ),
    *_group(
        "Release",
        Field("disc_subtitle", uses=_PLAIN,
              vorbis="discsubtitle|setsubtitle", id3="TSST", asf="WM/SetSubTitle"),
        *_with_year("original_year", uses="sent", date=Field(
            "original_date", uses="dated shared edited sent",
            vorbis="originaldate|originalyear|original date|original year", id3="TDOR|TORY",
            asf="WM/OriginalReleaseTime|WM/OriginalReleaseYear")),
        Field("release_date", uses="dated shared edited sent", vorbis="releasedate", id3="TDRL"),
        Field("release_type", uses="several listed shared edited sent",
              vorbis="releasetype", id3="MusicBrainz Album Type", mp4="MusicBrainz Album Type",
              asf="MusicBrainz/Album Type", ape="MUSICBRAINZ_ALBUMTYPE"),
        Field("label", uses="several listed shared edited sent",
              vorbis="label|publisher|organization", id3="TPUB", asf="WM/Publisher"),
        Field("catalog_number", uses="several shared edited sent", label="Catalogue number",
              vorbis="catalognumber|catalogid|discogs_catalog|labelno", asf="WM/CatalogNo"),
        Field("compilation", bool, uses=_PLAIN,
              vorbis="compilation", id3="TCMP", mp4="cpil", asf="WM/IsCompilation"),
    ),
    *_group(
        "Details",
        Field("language", uses="listed edited sent",
              vorbis="language", id3="TLAN", asf="WM/Language", ape="Language", riff="ILNG"),
        Field("style", uses="listed edited sent", vorbis="style", ape="Style"),
        Field("mood", uses="several listed shared edited sent",
              vorbis="mood", id3="TMOO", asf="WM/Mood"),
        Field("bpm", int, uses="sorted edited sent", label="BPM", within=range(1, 1000),
              vorbis="bpm", id3="TBPM", mp4="tmpo", asf="WM/BeatsPerMinute"),
        Field("explicit", uses=_PLAIN, choices={"1": "explicit", "2": "clean", "4": "explicit"},
              vorbis="itunesadvisory", mp4="rtng"),
        Field("comment", uses="lines edited sent", vorbis="comment|description",
              id3="COMM", mp4="©cmt", asf="Description|WM/Comments", riff="ICMT"),
    ),
    *_group(
        "Names and sorting",
        Field("artist_names", uses="several searched edited sent", describes="artist",
              label="Each artist", vorbis="artists", asf="WM/ARTISTS"),
        Field("album_artist_names", uses="several searched edited sent",
              describes="album_artist", label="Each album artist",
              vorbis="albumartists|album artists|album_artists", asf="WM/AlbumArtists"),
        Field("title_sort", uses=_PLAIN, describes="title", label="Sort title as",
              vorbis="titlesort|title-sort", id3="TSOT", mp4="sonm", asf="WM/TitleSortOrder"),
        Field("artist_sort", uses="several edited sent", describes="artist", label="Sort artist as",
              vorbis="artistsort|artist-sort", id3="TSOP", mp4="soar", asf="WM/ArtistSortOrder"),
        Field("album_sort", uses="shared edited sent", describes="album", label="Sort album as",
              vorbis="albumsort|album-sort", id3="TSOA", mp4="soal", asf="WM/AlbumSortOrder"),
        Field("album_artist_sort", uses="several edited sent", describes="album_artist",
              label="Sort album artist as",
              vorbis="albumartistsort", id3="TSO2", mp4="soaa", asf="WM/AlbumArtistSortOrder"),
        Field("composer_sort", uses="several edited sent", describes="composer",
              label="Sort composer as",
              vorbis="composersort", id3="TSOC", mp4="soco", asf="WM/ComposerSortOrder"),
    ),
    *_group(
        "Identifiers",
        Field("isrc", uses=_PLAIN, label="ISRC", vorbis="isrc", id3="TSRC", asf="WM/ISRC"),
        Field("musicbrainz_recording_id", uses=_PLAIN, label="MusicBrainz recording",
              vorbis="musicbrainz_trackid", id3="UFID:http://musicbrainz.org",
              mp4="MusicBrainz Track Id", asf="MusicBrainz/Track Id"),
        Field("musicbrainz_album_id", uses="shared edited sent", label="MusicBrainz release",
              vorbis="musicbrainz_albumid", id3="MusicBrainz Album Id",
              mp4="MusicBrainz Album Id", asf="MusicBrainz/Album Id"),
        Field("musicbrainz_artist_id", uses=_PLAIN, label="MusicBrainz artist",
              vorbis="musicbrainz_artistid", id3="MusicBrainz Artist Id",
              mp4="MusicBrainz Artist Id", asf="MusicBrainz/Artist Id"),
    ),
    *_group(
        "Further tags",
        Field("grouping", uses="several",
              vorbis="grouping", id3="GRP1|TIT1", mp4="©grp", asf="WM/ContentGroupDescription"),
        Field("subtitle", vorbis="subtitle", id3="TIT3", asf="WM/SubTitle"),
        Field("initial_key", label="Key", vorbis="key|initialkey", id3="TKEY", asf="WM/InitialKey"),
        Field("album_version", vorbis="albumversion|musicbrainz_albumcomment",
              id3="ALBUMVERSION|MusicBrainz Album Comment",
              mp4="ALBUMVERSION|MusicBrainz Album Comment"),
        Field("media", vorbis="media", id3="TMED", asf="WM/Media"),
        Field("release_country", vorbis="releasecountry", id3="MusicBrainz Album Release Country",
              mp4="MusicBrainz Album Release Country", asf="MusicBrainz/Album Release Country"),
        Field("release_status", vorbis="releasestatus", id3="MusicBrainz Album Status",
              mp4="MusicBrainz Album Status", asf="MusicBrainz/Album Status",
              ape="MUSICBRAINZ_ALBUMSTATUS"),
        Field("script", vorbis="script", asf="WM/Script"),
        Field("barcode", vorbis="barcode", asf="WM/Barcode"),
        Field("asin", label="ASIN", vorbis="asin"),
        Field("copyright", vorbis="copyright", id3="TCOP", mp4="cprt", riff="ICOP"),
        Field("encoded_by", vorbis="encodedby", id3="TENC", asf="WM/EncodedBy"),
        *(Field(f"musicbrainz_{of.lower().replace(' ', '_')}_id", label=f"MusicBrainz {of.lower()}",
                vorbis=f"musicbrainz_{of.lower().replace(' ', '')}id", id3=f"MusicBrainz {of} Id",
                mp4=f"MusicBrainz {of} Id", asf=f"MusicBrainz/{of} Id")
          for of in ("Album Artist", "Release Group", "Release Track", "Work")),
    ),
    *_group(
        "ReplayGain",
        Field("track_gain", float, uses=_PLAIN, vorbis="replaygain_track_gain"),
        Field("track_peak", float, uses=_PLAIN, vorbis="replaygain_track_peak"),
        Field("album_gain", float, uses=_PLAIN, vorbis="replaygain_album_gain"),
        Field("album_peak", float, uses=_PLAIN, vorbis="replaygain_album_peak"),
    ),
    Field("track_label", uses="sent"),  # a track number that is no number, such as `B2`
    Field("tag_rating", int),  # the stars in a file's tags, which its owner's mark starts from
    Field("kind", uses="sent"),
    Field("is_live", bool, uses="sent"),
    Field("is_video", bool, uses="sent"),
    Field("source_folder"),  # what holds a remote song's album together, as a folder does a file's
    Field("source_file"),  # its name there, which orders the songs that have no track number
    Field("home_page", uses="sent"),  # a radio's
    Field("cover_url"),
    Field("lyric_url"),
    Field("lyric_source"),
]}
# fmt: on


def is_one_value(name: str, value: object) -> bool:
    """`Op. 1; No. 2` is one work, but `Rock; Pop` is two genres."""
    return ";" not in str(value) or name not in FIELDS or "several" not in FIELDS[name].uses


def fields_that_are(use: str) -> list[Field]:
    return [field for field in FIELDS.values() if use in field.uses]


def with_dependents(values: Mapping[str, Any], shown: Mapping[str, Any]) -> dict[str, Any]:
    """An edit of a song that has the fields `shown`, with what it would otherwise leave stale."""
    edit = dict(values)
    changed = {name for name in values if name in FIELDS and values[name] != shown[name]}
    for name, field in FIELDS.items():
        if (other := field.describes) in changed and name not in values:
            if shown[name] and fold(values[other]) != fold(shown[other]):
                edit[name] = field.blank
        elif field.year_of in changed:
            edit[name] = int(values[field.year_of][:4] or 0)
        elif field.year_of and name in changed:
            edit[field.year_of] = str(values[name] or "")
    return edit
