#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <unordered_set>

#include "impactlab/capture/state.hpp"

namespace impactlab::capture {

inline constexpr std::string_view extension = ".capture";

/// Whether a file is meant as a capture, by its first bytes or its extension. It may be damaged.
bool is_capture(const std::filesystem::path& path);

/// One call of `record` in which the world took a step.
struct Step {
  double time = 0;          ///< Since the capture began.
  std::uint32_t steps = 0;  ///< How many of Bullet's steps were due in it.
  float step_length = 0;
};

/// A body's stay in the world.
struct Life {
  Id id = 0;
  std::string name;                 ///< The game's, however late it was given; may be empty.
  bool namesake = false;            ///< Another body in the world had that name first.
  std::size_t first = 0;            ///< The index of its first step.
  std::optional<std::size_t> gone;  ///< And of the first step without it.
};

/// An open capture, which may still be growing. Opening reads only the steps' changes, and motion
/// stays on disk until it is asked for. Whatever meets damage throws ReadError, with its place and
/// cause. Use it from one thread at a time.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path);

  enum class Growth : std::uint8_t { none, grown, replaced };
  /// Takes in the whole blocks that were written since. A file that was replaced needs a new
  /// reader.
  Growth refresh();
  bool is_replaced() const;

  std::size_t size() const { return index_.size(); }
  Step step(std::size_t index) const;
  /// The first step at or after `time`, or else the last. There must be one.
  std::size_t index_at(double time) const;
  /// The world at a step, until the next call. Reading forwards is the fastest.
  const State& state(std::size_t index);
  /// The same for two steps if no change lies between them.
  std::size_t revision(std::size_t index) const { return index_.at(index).revision; }

  /// In order of id.
  const std::vector<Life>& lives() const { return lives_; }
  const Life* life(Id id) const;
  const std::vector<Note>& notes() const { return notes_; }
  /// The game's time at the capture's time 0, which is not 0 for a flight recorder.
  double origin() const { return head_.origin; }
  /// False while the game runs, and for good if it was killed.
  bool is_closed() const { return closed_; }

 private:
  struct Entry {
    std::uint64_t offset = 0;
    detail::BlockHead head;
    std::size_t revision = 0;  ///< The index of the last step with changes, this one included.
  };
  struct Checkpoint {
    std::size_t applied = 0;  ///< The number of steps whose changes it holds.
    State state;
  };

  bool read(std::uint64_t offset, std::size_t count);
  detail::Bytes section(std::uint64_t offset, std::uint32_t size, std::uint32_t checksum);
  bool only_zeros_from(std::uint64_t offset, std::uint64_t size);
  void take_block(const detail::BlockHead& head);
  void follow_lives(const State::Touched& touched);
  void keep_checkpoint(std::size_t change_bytes);

  std::filesystem::path path_;
  std::ifstream file_;
  std::vector<char> buffer_;
  detail::FileHead head_;
  std::uint64_t end_ = sizeof(detail::FileHead);  ///< Of the last whole block.
  bool closed_ = false;

  std::vector<Entry> index_;
  std::vector<Life> lives_;
  std::unordered_set<std::string> bearers_;  ///< The names in use at the last step.
  std::vector<Note> notes_;
  State latest_;

  std::vector<Checkpoint> checkpoints_{1};
  std::size_t checkpoint_spacing_ = 1U << 16U;  ///< In bytes of changes.
  std::size_t since_checkpoint_ = 0;
  Checkpoint cursor_;
};

}  // namespace impactlab::capture
