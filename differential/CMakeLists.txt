find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(ZLIB REQUIRED)

add_library(halfulp_differential STATIC
  converters/engine.cpp
  faults/fault.cpp
  faults/model.cpp
  faults/range.cpp
  faults/reading.cpp
  faults/rounding.cpp
  faults/writing.cpp
  input/decoding.cpp
  input/json.cpp
  input/text_file.cpp
  judging/comparison.cpp
  judging/failure.cpp
  judging/judge.cpp
  judging/tally.cpp
  observations/printed.cpp
  observations/values.cpp
  profiles/forecast.cpp
  profiles/library.cpp
  profiles/profile.cpp
  profiles/profile_file.cpp
  readers/capture.cpp
  readers/csv.cpp
  readers/ddl/data_block.cpp
  readers/ddl/inputs.cpp
  readers/ddl/parser.cpp
  readers/ddl/print_style.cpp
  readers/ddl/reader.cpp
  readers/ddl/selection.cpp
  readers/ddl/survey.cpp
  readers/ddl/type.cpp
  readers/decimal_vectors.cpp
  readers/header.cpp
  readers/libhdf5_json.cpp
  readers/pairs.cpp
  readers/pairs_columns.cpp
  readers/read_options.cpp
  readers/testfloat.cpp
  replay/replay.cpp
  reports/json.cpp
  reports/report.cpp
  reports/text.cpp
  sweeps/edges.cpp)
target_include_directories(halfulp_differential PUBLIC .)
target_link_libraries(halfulp_differential
  PUBLIC halfulp_impl halfulp_oracle fmt::fmt
  PRIVATE Iconv::Iconv nlohmann_json::nlohmann_json ZLIB::ZLIB)

add_subdirectory(diagnosis)

if(HALFULP_BUILD_TESTS)
  halfulp_add_tests(differential
    SOURCES
      tests/corpus_test.cpp
      tests/ddl_test.cpp
      tests/judging_test.cpp
      tests/lines_test.cpp
      tests/outside_data_test.cpp
    LIBRARIES halfulp_differential ZLIB::ZLIB)
endif()
