#include "impactlab/analysis/variants.hpp"

#include <gtest/gtest.h>

#include "impactlab/files/errors.hpp"

namespace impactlab::analysis {
namespace {

using Parts = std::vector<std::string>;

TEST(Lists, SplitOnlyOutsideBracketsAndQuotes) {
  EXPECT_EQ(split_list("1, 2,3"), (Parts{"1", "2", "3"}));
  EXPECT_EQ(split_list("[0,[1,2]],{a=1,b=2}"), (Parts{"[0,[1,2]]", "{a=1,b=2}"}));
  EXPECT_EQ(split_list(R"("a,\"]",'b,c',bob's)"), (Parts{R"("a,\"]")", "'b,c'", "bob's"}));
}

TEST(Lists, RefuseEmptyValuesAndOpenBrackets) {
  for (const char* text : {"", "1,", "1,,2", "[1,2", "1],[2", "\"a,b"}) {
    EXPECT_THROW(split_list(text), files::InputError) << text;
  }
}

TEST(Variants, AreLabelledByWhatDiffers) {
  const auto rates = parse_variants("world.step_hz=30,240");
  ASSERT_EQ(rates.size(), 2U);
  EXPECT_EQ(rates[1].label, "step_hz = 240");
  EXPECT_EQ(rates[1].overrides.at(0).key, "world.step_hz");
  EXPECT_EQ(rates[1].overrides.at(0).value, "240");
  EXPECT_EQ(parse_variants("body.a,b.mass=1,2")[0].overrides.at(0).key, "body.a,b.mass");
  EXPECT_EQ(parse_variant("world.profile = stock; world.step_hz=120").label,
            "stock, step_hz = 120");
}

TEST(Variants, NumberTwoToFour) {
  for (const char* text : {"seed", "seed=1", "seed=1,2,3,4,5"}) {
    EXPECT_THROW(parse_variants(text), files::InputError) << text;
  }
}

}  // namespace
}  // namespace impactlab::analysis
