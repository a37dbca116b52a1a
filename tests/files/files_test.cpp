#include <gmock/gmock.h>

#include "impactlab/files/csv.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/files/text.hpp"
#include "support/environment.hpp"

namespace impactlab::files {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Text, EveryEncodingThatNotepadOffersReadsAlike) {
  const std::string plain = "a\xc3\xa9\n\xf0\x9f\x92\xa3";
  EXPECT_EQ(decode_text("\xef\xbb\xbf"
                        "a\xc3\xa9\r\n\xf0\x9f\x92\xa3"),
            plain);
  EXPECT_EQ(decode_text("\xff\xfe"
                        "a\0\xe9\0\r\0\n\0\x3d\xd8\xa3\xdc"s),
            plain);
  EXPECT_EQ(decode_text("\xfe\xff\0a\0\xe9\0\n\xd8\x3d\xdc\xa3"s), plain);
  EXPECT_EQ(decode_text("a\0\xe9\0\n\0\x3d\xd8\xa3\xdc"s), plain);
}

TEST(Text, AFileThatCannotBeReadIsNamedWithTheCause) {
  const test::ScratchFolder folder;
  EXPECT_THAT([&] { read_text(folder / "absent", 100); },
              ThrowsMessage<InputError>(HasSubstr("absent: No such file")));
  EXPECT_THAT([&] { read_text(folder.path(), 100); },
              ThrowsMessage<InputError>(HasSubstr("Is a directory")));
  const std::string large = folder.write("large", "");
  std::filesystem::resize_file(large, 1U << 21U);
  EXPECT_THAT([&] { read_text(large, 1U << 20U); },
              ThrowsMessage<InputError>(HasSubstr("limit of 1 MB")));
}

TEST(Text, TheNearestWordForgivesSlips) {
  const std::array<std::string_view, 4> words{"mass", "margin", "linear_damping", "radius"};
  EXPECT_EQ(nearest("raduis", words), "radius");
  EXPECT_EQ(nearest("MAS", words), "mass");
  EXPECT_EQ(nearest("damping", words), "linear_damping");
}

TEST(Csv, TextStaysText) {
  EXPECT_EQ(csv_cell("door/1"), "door/1");
  EXPECT_EQ(csv_cell("say \"a,b\""), "\"say \"\"a,b\"\"\"");
  EXPECT_EQ(csv_cell("@SUM(A1)"), "'@SUM(A1)");
  EXPECT_EQ(csv_cell("-1+2"), "'-1+2");
  EXPECT_EQ(csv_cell("-1.5"), "-1.5");
}

TEST(OutputFile, ReplacesAFileOnlyWithAWholeOne) {
  const test::ScratchFolder folder;
  const std::string path = folder.write("out.csv", "old");
  {
    OutputFile abandoned(path);
    abandoned.write("half");
  }
  EXPECT_EQ(test::read_file(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  write_file(path, "new");
  EXPECT_EQ(test::read_file(path), "new");
}

TEST(OutputFile, FailuresNameThePathAndTheCause) {
  const test::ScratchFolder folder;
  EXPECT_THAT([&] { write_file(folder / "no/out.csv", ""); },
              ThrowsMessage<std::runtime_error>(HasSubstr("no/out.csv: No such file")));
  EXPECT_THAT([] { write_file("/dev/full", "x"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("No space left")));
}

}  // namespace
}  // namespace impactlab::files
