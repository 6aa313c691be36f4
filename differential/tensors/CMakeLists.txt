add_library(halfulp_tensors STATIC
  blocks/block_engine.cpp
  checking/answers.cpp
  checking/cast.cpp
  checking/element_recipes.cpp
  checking/element_tally.cpp
  checking/finding.cpp
  checking/losses.cpp
  checking/memo.cpp
  checking/pieces.cpp
  checking/race.cpp
  checking/scale_check.cpp
  checking/scale_models.cpp
  checking/scaled.cpp
  files/binary_file.cpp
  files/checkpoint.cpp
  files/npy.cpp
  files/safetensors.cpp
  files/tensor.cpp
  files/tensor_file.cpp
  files/tensor_reader.cpp
  layouts/inference.cpp
  layouts/layout.cpp
  layouts/naming.cpp
  options.cpp
  originals.cpp
  recording.cpp
  replayer.cpp)
target_link_libraries(halfulp_tensors PUBLIC halfulp_differential)
# The recipes are f32 arithmetic step by step, so no step may be fused or reordered.
target_compile_options(halfulp_tensors PRIVATE -fno-fast-math -ffp-contract=off)
