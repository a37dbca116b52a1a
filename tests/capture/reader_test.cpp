// Files that are cut, growing, replaced or damaged.
#include "impactlab/capture/reader.hpp"

#include <gmock/gmock.h>

#include "capture/damage.hpp"
#include "capture/game.hpp"

namespace impactlab::test {
namespace {

using capture::Reader;

void read_all(const std::string& path) {
  Reader reader(path);
  for (std::size_t i = 0; i < reader.size(); ++i) reader.state(i);
}

TEST(Reader, ACutFileOpensUpToItsLastWholeStep) {
  Game game;
  game.add_ground();
  game.add("ball", game.ball(1), 1, place(0, 1, 0));
  game.start();
  std::vector<std::uintmax_t> ends;
  game.play(0.1, [&] { ends.push_back(std::filesystem::file_size(game.path)); });
  const std::string bytes = read_file(game.path);
  for (std::size_t size = sizeof(capture::detail::FileHead); size <= ends.back(); size += 3) {
    Reader reader(game.folder.write("cut.capture", bytes.substr(0, size)));
    ASSERT_EQ(reader.size(), std::ranges::upper_bound(ends, size) - ends.begin()) << size;
    EXPECT_FALSE(reader.is_closed());
    if (reader.size() == 0) continue;
    EXPECT_EQ(reader.state(reader.size() - 1).bodies.size(), 2);
  }
  EXPECT_EQ(Reader(game.folder.write("zeros.capture", bytes + std::string(5000, '\0'))).size(), 7);
}

TEST(Reader, ItFollowsAGrowingFileAndNoticesANewRun) {
  Game game;
  game.add("ball", game.ball(1), 1, place(0, 1, 0));
  game.start();
  Reader reader(game.path);
  EXPECT_EQ(reader.refresh(), Reader::Growth::none);
  game.play(0.5);
  game.recorder->note("last words");
  EXPECT_EQ(reader.refresh(), Reader::Growth::grown);
  EXPECT_EQ(reader.size(), 31);
  EXPECT_EQ(reader.notes().at(0).text, "last words");
  game.recorder.reset();
  reader.refresh();
  EXPECT_TRUE(reader.is_closed());
  game.start();
  game.play(1);
  EXPECT_EQ(reader.refresh(), Reader::Growth::replaced);
}

TEST(Reader, OtherFilesAreRefusedWithTheCause) {
  Game game;
  play_a_bit_of_everything(game);
  std::string newer = read_file(game.path);
  newer[8] = 2;
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "too short"}, {std::string(99, 'x'), "not a capture"}, {newer, "format 2"}}) {
    const std::string path = game.folder.write("other", bytes);
    EXPECT_THAT([&] { read_all(path); },
                testing::ThrowsMessage<capture::ReadError>(testing::HasSubstr(cause)));
  }
}

TEST(Reader, AllDamageIsNoticedAndNoneThatPassesTheChecksumsDoesHarm) {
  Game game;
  play_a_bit_of_everything(game);
  const std::string bytes = read_file(game.path);
  int refused = 0;
  const int count = trials(500, 50'000);
  for (int seed = 0; seed < count; ++seed) {
    const std::string plain = damaged(bytes, seed, false);
    if (plain != bytes) {
      EXPECT_THROW(read_all(game.folder.write("plain", plain)), capture::ReadError) << seed;
    }
    try {
      read_all(game.folder.write("resealed", damaged(bytes, seed, true)));
    } catch (const capture::ReadError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, count / 10);
  EXPECT_LT(refused, count);
}

}  // namespace
}  // namespace impactlab::test
