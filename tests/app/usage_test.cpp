#include <gmock/gmock.h>

#include "support/process.hpp"

namespace impactlab::test {
namespace {

using testing::HasSubstr;

TEST(Usage, AnUnknownOptionIsBadUsage) {
  const Outcome outcome = run_impactlab({"--frobnicate"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("--frobnicate"));
  EXPECT_EQ(outcome.output, "");
}

}  // namespace
}  // namespace impactlab::test
