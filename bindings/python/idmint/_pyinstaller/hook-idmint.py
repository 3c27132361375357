"""The files that the library loads on demand, which PyInstaller cannot see for itself."""

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs

binaries = collect_dynamic_libs("idmint", search_patterns=["idmint[-_]*.so", "*.dll", "*.dylib"])
datas = collect_data_files("idmint", includes=["databases/*.sql"])
