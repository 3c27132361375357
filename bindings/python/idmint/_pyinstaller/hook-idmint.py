"""The files that the library loads on demand, which PyInstaller cannot see for itself."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("idmint", includes=["idmint/*", "databases/*"], include_py_files=True)
