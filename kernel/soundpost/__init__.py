"""Soundpost's public API. What is not exported here or by `soundpost.testing` may change."""

from soundpost import hookspecs
from soundpost.cli.commands import command, follow
from soundpost.cli.output import print_table
from soundpost.convert import structure
from soundpost.errors import (
    AuthRequired,
    Conflict,
    Forbidden,
    Invalid,
    NotFound,
    PluginError,
    RateLimited,
    SoundpostError,
    SourceError,
    TooLarge,
    Unauthorized,
    Unavailable,
)
from soundpost.files import atomic_path
from soundpost.hookspecs import hookspec
from soundpost.host.context import Context
from soundpost.host.contract import hookimpl
from soundpost.host.hooks import CallStats, Hooks, Outcome
from soundpost.host.plugins import Plugins
from soundpost.host.status import PluginInfo
from soundpost.jobs import Job, Jobs
from soundpost.library.criteria import Role
from soundpost.library.limits import Limits
from soundpost.library.remote import (
    NewRadio,
    NewRemoteSong,
    checked_home_page,
    checked_source_data,
    checked_text,
    checked_url,
)
from soundpost.library.schema import SongRow, UserRow
from soundpost.library.values import Album, Lyrics, Page, Paging, Song, SongType, Source
from soundpost.network.masking import check_unmasked, without_secrets
from soundpost.network.pace import Pace
from soundpost.network.replies import read_reply
from soundpost.network.requests import Gone, open_url, read_body, read_json
from soundpost.network.service import Network
from soundpost.pieces import PIECE, LongList, ReplyBody
from soundpost.programs import Program, child_process
from soundpost.protocols.backup import BackupPart, BackupSongs
from soundpost.protocols.fingerprints import (
    CHROMAPRINT,
    FINGERPRINTS,
    Chromaprint,
    Fingerprint,
    Fingerprints,
)
from soundpost.protocols.library import MUSIC_FOLDERS, MusicFolders
from soundpost.protocols.providers import PROVIDERS, Provider, ProviderAccess, Providers
from soundpost.protocols.tags import TAG_WRITER, FileWrite, TagWriter, WriteStatus
from soundpost.services import Service, Services
from soundpost.settings import MASK, Config, NoSettings, Setting, check_absolute, setting
from soundpost.store import Store
from soundpost.tables import Counter, PathField, Table, raw_rows, raw_rows_in, sql_rows, sql_rows_in
from soundpost.text import display_path, fold, same_name
from soundpost.threads import in_thread, on_disk, start_in_thread
from soundpost.users.values import Access, Permission, User
from soundpost.users.writer import UserWriter
from soundpost.values import (
    AudioInfo,
    Candidate,
    Description,
    Download,
    Finding,
    Folder,
    Identity,
    Listing,
    Profile,
    Query,
    Rejection,
    Stream,
    Tags,
)
from soundpost.web.replies import Message, timestamp
from soundpost.web.routes import API, Route, route
from soundpost.web.uploads import read_upload, upload_pieces

__all__ = [
    "API",
    "CHROMAPRINT",
    "FINGERPRINTS",
    "MASK",
    "MUSIC_FOLDERS",
    "PIECE",
    "PROVIDERS",
    "TAG_WRITER",
    "Access",
    "Album",
    "AudioInfo",
    "AuthRequired",
    "BackupPart",
    "BackupSongs",
    "CallStats",
    "Candidate",
    "Chromaprint",
    "Config",
    "Conflict",
    "Context",
    "Counter",
    "Description",
    "Download",
    "FileWrite",
    "Finding",
    "Fingerprint",
    "Fingerprints",
    "Folder",
    "Forbidden",
    "Gone",
    "Hooks",
    "Identity",
    "Invalid",
    "Job",
    "Jobs",
    "Limits",
    "Listing",
    "LongList",
    "Lyrics",
    "Message",
    "MusicFolders",
    "Network",
    "NewRadio",
    "NewRemoteSong",
    "NoSettings",
    "NotFound",
    "Outcome",
    "Pace",
    "Page",
    "Paging",
    "PathField",
    "Permission",
    "PluginError",
    "PluginInfo",
    "Plugins",
    "Profile",
    "Program",
    "Provider",
    "ProviderAccess",
    "Providers",
    "Query",
    "RateLimited",
    "Rejection",
    "ReplyBody",
    "Role",
    "Route",
    "Service",
    "Services",
    "Setting",
    "Song",
    "SongRow",
    "SongType",
    "SoundpostError",
    "Source",
    "SourceError",
    "Store",
    "Stream",
    "Table",
    "TagWriter",
    "Tags",
    "TooLarge",
    "Unauthorized",
    "Unavailable",
    "User",
    "UserRow",
    "UserWriter",
    "WriteStatus",
    "atomic_path",
    "check_absolute",
    "check_unmasked",
    "checked_home_page",
    "checked_source_data",
    "checked_text",
    "checked_url",
    "child_process",
    "command",
    "display_path",
    "fold",
    "follow",
    "hookimpl",
    "hookspec",
    "hookspecs",
    "in_thread",
    "on_disk",
    "open_url",
    "print_table",
    "raw_rows",
    "raw_rows_in",
    "read_body",
    "read_json",
    "read_reply",
    "read_upload",
    "route",
    "same_name",
    "setting",
    "sql_rows",
    "sql_rows_in",
    "start_in_thread",
    "structure",
    "timestamp",
    "upload_pieces",
    "without_secrets",
]
