#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include "testing/support.hpp"

// Catch2 2 cannot skip a test, so a skip reaches CTest as an exit status.
int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): Catch2 catches.
  constexpr int skipped = 77;
  const int status = Catch::Session().run(argc, argv);
  // Catch2 2 returns the number of failures, which must not be taken for a skip.
  if (status == skipped) return 1;
  return status == 0 && halfulp::testing::was_skipped() ? skipped : status;
}
