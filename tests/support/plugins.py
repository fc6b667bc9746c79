"""Packages that add methods, laid out on the import path as an installer would leave them."""

import sys
from pathlib import Path

TOY = Path(__file__).with_name("toy.py").read_text(encoding="utf-8")


def install(monkeypatch, folder, package, source=TOY, *, method="mirror", attribute="Mirror"):
    """Installs a package of one module, until `monkeypatch` is undone."""
    metadata = folder / "site-packages" / f"{package}-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n", encoding="utf-8")
    entry_points = f"[slantwise.methods]\n{method} = {package}:{attribute}\n"
    (metadata / "entry_points.txt").write_text(entry_points, encoding="utf-8")
    (metadata.parent / f"{package}.py").write_text(source, encoding="utf-8")
    monkeypatch.syspath_prepend(metadata.parent)
    sys.modules.pop(package, None)
