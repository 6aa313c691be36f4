# Everything that building and testing halfulp needs, on any Linux. See docs/install.md.
name: halfulp
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - libhwy
  # For verify.
  - cli11
  - fmt
  - hdf5
  - help2man
  - libboost-devel
  - libmd
  - nlohmann_json
  - pcre2
  - utfcpp
  - zlib
  # For the tests.
  - catch2
  - rapidcheck
  - mpfr
  - python
  - numpy
  - h5py
  - jsonschema
  - git
  - pkgconf
