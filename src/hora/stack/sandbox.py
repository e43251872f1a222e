"""Confines a stack's commands and a worker's client with bubblewrap, where the machine allows it.

Every profile sees a read-only system, an empty private `/tmp`, `/run` and home folder, and the toolchains.

    install   has the network, the package managers' settings and a package cache that benches share
    gate      has no network but a loopback of its own
    worker    has the network
"""

import functools
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

Profile = Literal["install", "gate", "worker"]

# Variables that say where a toolchain is, and where it is under home when they are not set.
_TOOLCHAINS = {
    "ASDF_DATA_DIR": ".asdf",
    "FNM_DIR": ".local/share/fnm",
    "GOROOT": "",
    "JAVA_HOME": "",
    "MISE_DATA_DIR": ".local/share/mise",
    "NVM_DIR": ".nvm",
    "PLAYWRIGHT_BROWSERS_PATH": ".cache/ms-playwright",
    "PYENV_ROOT": ".pyenv",
    "RBENV_ROOT": ".rbenv",
    "RUSTUP_HOME": ".rustup",
    "SDKMAN_DIR": ".sdkman",
    "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python",
    "VOLTA_HOME": ".volta",
}
_TOOLCHAIN_FILES = (".tool-versions", ".config/mise/config.toml", ".local/lib")
_COMMON = {"HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "TZ", "PYENV_VERSION", "RBENV_VERSION", *_TOOLCHAINS}

_PROXIES = {"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"}
_CERTIFICATES = {"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}
_CERTIFICATES |= {"GIT_SSL_CAINFO", "NIX_SSL_CERT_FILE", "PIP_CERT", "CARGO_HTTP_CAINFO"}

# `UV_` as a whole would let in the token for publishing, and settings that move the environment elsewhere.
_INDEX_PREFIXES = (
    *("PIP_", "NPM_CONFIG_", "YARN_", "COREPACK_", "GOPROXY", "GOPRIVATE", "GOSUMDB", "GONOSUMDB"),
    *("UV_INDEX", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX", "UV_FIND_LINKS", "UV_INSECURE_HOST", "UV_HTTP_"),
    *("UV_NATIVE_TLS", "UV_SYSTEM_CERTS", "UV_OFFLINE", "UV_CONFIG_FILE", "UV_PYTHON_INSTALL_MIRROR"),
)
_INDEX_FILES: tuple[str, ...] = (
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".pip",
    ".config/pip",
    ".config/uv",
    ".cargo/config.toml",
)
_INDEX_FILES += (".m2/settings.xml", ".gradle/init.gradle", ".gradle/init.d", ".config/go/env", ".gemrc")

_ISOLATION = (
    *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
)


@functools.cache
def available() -> bool:
    """Whether bubblewrap works. Containers and some distributions have it and forbid its namespaces."""
    try:
        trial = subprocess.run([_bubblewrap(), *_ISOLATION, "true"], capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return trial.returncode == 0


def confine(
    argv: Sequence[str], *, profile: Profile, writable: Sequence[Path], readable: Sequence[Path] = ()
) -> list[str]:
    """The command that runs `argv` in the sandbox, or `argv` itself when there is none.

    Start it with `environment(profile)`, in a folder that the sandbox can see. Of nested paths, the inner
    one decides. A readable path need not exist. The sandbox ends with the *thread* that started it.
    """
    if not available():
        return list(argv)
    hidden = _hidden()
    command = [_bubblewrap(), *_ISOLATION]
    for folder in hidden:
        command += ["--tmpfs", str(folder)]
    shown = [*_toolchains(hidden), _package_cache() / "python"]
    if profile != "gate":
        command.append("--share-net")
        shown += [Path("/etc/resolv.conf"), *_paths_in(_CERTIFICATES)]  # The first often links into /run.
    if profile == "install":
        shown += [Path.home() / name for name in _INDEX_FILES]
        shown += _paths_in(("NPM_CONFIG_USERCONFIG", "PIP_CONFIG_FILE", "UV_CONFIG_FILE", "UV_FIND_LINKS"))
        _package_cache().mkdir(parents=True, exist_ok=True)
        writable = [*writable, _package_cache()]
        for name, value in _cache_variables().items():
            command += ["--setenv", name, value]
    for place in _uncovered(shown, hidden):
        command += ["--ro-bind-try", str(place), str(place)]
    mounts = {place: "--ro-bind-try" for path in readable for place in _places(path, hidden)}
    mounts |= {place: "--bind" for path in writable for place in _places(path, hidden)}
    for place in sorted(mounts):
        command += [mounts[place], str(place), str(place)]
    return [*command, "--", *argv]


def environment(profile: Profile) -> dict[str, str]:
    """The variables of this process that a command may see. They are limited even without a sandbox."""

    def passes(name: str) -> bool:
        if name in _COMMON or name.startswith("LC_"):
            return True
        return profile == "install" and name.upper().startswith(_INDEX_PREFIXES)

    variables = {name: value for name, value in os.environ.items() if passes(name)}
    if profile == "install":
        variables |= network_variables()
    return variables | {"PATH": os.pathsep.join(_search_path())}


def network_variables() -> dict[str, str]:
    """This process's proxies and certificates."""
    return {name: value for name, value in os.environ.items() if name.upper() in _PROXIES | _CERTIFICATES}


def _bubblewrap() -> str:
    return shutil.which("bwrap") or "bwrap"


def _search_path() -> list[str]:
    # A relative entry would let a repository supply its own version of any tool.
    folders = [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]
    return list(dict.fromkeys([*folders, sysconfig.get_path("scripts")]))


def _package_cache() -> Path:
    """Apart from the person's own caches, which a package's install script could otherwise poison."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hora" / "packages"


def _cache_variables() -> dict[str, str]:
    cache = _package_cache()
    variables = {
        "XDG_CACHE_HOME": str(cache),
        "npm_config_cache": str(cache / "npm"),
        "UV_LINK_MODE": "copy",  # Hard links cannot cross mounts.
    }
    if not (Path.home() / _TOOLCHAINS["UV_PYTHON_INSTALL_DIR"]).is_dir():
        # An interpreter that an install downloads has to outlive the private home.
        variables["UV_PYTHON_INSTALL_DIR"] = os.environ.get("UV_PYTHON_INSTALL_DIR", str(cache / "python"))
    return variables


def _homes() -> set[Path]:
    import pwd  # Not on Windows, where this module is still imported.

    homes = {Path.home()}
    with suppress(KeyError):
        homes.add(Path(pwd.getpwuid(os.getuid()).pw_dir))
    return {home.resolve() for home in homes} - {Path("/")}


def _hidden() -> list[Path]:
    """Folders that are replaced by empty ones, outermost first. A read-only socket would still answer."""
    folders = {*_homes(), *(Path(name).resolve() for name in ("/tmp", "/var/tmp", "/run", "/var/run"))}
    return sorted(folder for folder in folders if os.path.isdir(folder))  # noqa: PTH112


def _toolchains(hidden: Sequence[Path]) -> Iterator[Path]:
    yield from (Path(sys.prefix), Path(sys.base_prefix), Path(__file__).parents[2])
    yield from _paths_in(_TOOLCHAINS)
    for home in _homes():
        yield from (home / name for name in (*_TOOLCHAINS.values(), *_TOOLCHAIN_FILES) if name)
    for folder in map(Path, _search_path()):
        if not _within(folder.resolve(), hidden) and not _within(folder, hidden):
            continue
        yield from (folder, _installation(folder.resolve()))
        with suppress(OSError), os.scandir(folder) as programs:
            # Installers such as pipx put only a link on PATH.
            for target in [Path(program).resolve() for program in programs if program.is_symlink()]:
                yield _installation(target.parent) if target.parent.name == "bin" else target


def _installation(programs: Path) -> Path:
    """The folder above, if the programs need it. Without libraries it tends to hold settings and tokens."""
    prefix = programs.parent
    has_libraries = any(os.path.isdir(prefix / name) for name in ("lib", "libexec"))  # noqa: PTH112
    return prefix if programs.name == "shims" or (programs.name == "bin" and has_libraries) else programs


def _paths_in(names: Iterable[str]) -> list[Path]:
    paths = (Path(os.environ.get(name, "")) for name in names)
    return [path for path in paths if path.is_absolute()]


def _within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _places(path: Path, hidden: Sequence[Path]) -> set[Path]:
    """Where to mount a path: at its real place, and as it is spelt if that goes through a hidden link."""
    spelt = Path(os.path.abspath(path))  # noqa: PTH100
    if spelt.is_relative_to(Path.home()):
        spelt = Path.home().resolve() / spelt.relative_to(Path.home())
    return {path.resolve(), spelt} if _within(spelt, hidden) else {path.resolve()}


def _uncovered(paths: Iterable[Path], hidden: Sequence[Path]) -> list[Path]:
    """The fewest mounts that show these paths, leaving out any that would show private folders whole."""
    private = [*hidden, *(home / name for home in _homes() for name in (".config", ".cache", ".local/share"))]
    mounts: list[Path] = []
    present = {path for path in paths if os.path.exists(path)}  # noqa: PTH110
    for place in sorted({place for path in present for place in _places(path, hidden)}):
        too_wide = any(folder.is_relative_to(place) for folder in private)
        if _within(place, hidden) and not too_wide and not _within(place, mounts):
            mounts.append(place)
    return mounts
