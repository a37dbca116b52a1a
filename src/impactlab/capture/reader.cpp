#include "impactlab/capture/reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace impactlab::capture {
namespace {

using detail::BlockHead;
using detail::FileHead;

constexpr std::size_t checkpoint_budget = std::size_t{64} << 20U;
constexpr double latest_time = 1e9;  // s

ReadError damaged_at(std::uint64_t offset, const std::string& cause) {
  return ReadError{"the capture is damaged at byte " + std::to_string(offset) + ": " + cause};
}

/// Shapes are shared between states, and count for their entries alone.
std::size_t footprint(const State& state) {
  constexpr std::size_t node = 64;
  return sizeof state + state.bodies.size() * sizeof(Body) + state.shapes.size() * node +
         state.joints.size() * (sizeof(Joint) + node) +
         state.resting_contacts.size() * sizeof(Contact);
}

}  // namespace

bool is_capture(const std::filesystem::path& path) {
  if (path.extension() == extension) return true;
  std::error_code error;
  std::array<char, detail::magic.size()> start{};
  return std::filesystem::is_regular_file(path, error) &&
         std::ifstream(path, std::ios::binary).read(start.data(), start.size()) &&
         start == detail::magic;
}

Reader::Reader(const std::filesystem::path& path) : path_(path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw ReadError("cannot read the file: " + error.message());
  file_.rdbuf()->pubsetbuf(nullptr, 0);  // Most reads are a seek and a few bytes.
  file_.open(path, std::ios::binary);
  if (!file_) throw ReadError("cannot open the file");
  if (size < sizeof head_ || !read(0, sizeof head_))
    throw ReadError("it is too short to be a capture");
  head_ = detail::Decoder(buffer_).get<FileHead>();
  if (head_.magic != detail::magic) throw ReadError("it is not a capture");
  if (head_.version > format_version) {
    throw ReadError("it has capture format " + std::to_string(head_.version) +
                    ", and this release reads up to " + std::to_string(format_version));
  }
  if (head_.checksum != detail::checksum_of_head(head_) || !(std::abs(head_.origin) < latest_time))
    throw damaged_at(0, "its head does not match its checksum");
  refresh();
}

bool Reader::read(std::uint64_t offset, std::size_t count) {
  buffer_.resize(count);
  if (count == 0) return true;
  file_.clear();
  return file_.seekg(static_cast<std::streamoff>(offset))
      .read(buffer_.data(), static_cast<std::streamsize>(count))
      .good();
}

detail::Bytes Reader::section(std::uint64_t offset, std::uint32_t size, std::uint32_t checksum) {
  if (!read(offset, size)) throw ReadError("the file has become shorter");
  if (detail::checksum(buffer_) != checksum) throw ReadError("a step does not match its checksum");
  return buffer_;
}

bool Reader::only_zeros_from(std::uint64_t offset, std::uint64_t size) {
  constexpr std::uint64_t stride = 1U << 16U;
  for (; offset < size; offset += stride) {
    if (!read(offset, static_cast<std::size_t>(std::min(stride, size - offset))) ||
        std::ranges::any_of(buffer_, [](char byte) { return byte != 0; }))
      return false;
  }
  return true;
}

bool Reader::is_replaced() const {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path_, error);
  FileHead now;
  std::ifstream(path_, std::ios::binary).read(reinterpret_cast<char*>(&now), sizeof now);
  return !error && (size < end_ || !detail::same_bits(now, head_));
}

Reader::Growth Reader::refresh() {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path_, error);
  if (error) return Growth::none;  // What is open stays readable.
  if (is_replaced()) return Growth::replaced;
  if (size < end_) return Growth::none;

  const std::uint64_t before = end_;
  try {
    while (size - end_ >= sizeof(BlockHead) && read(end_, sizeof(BlockHead))) {
      const auto head = detail::Decoder(buffer_).get<BlockHead>();
      if (head.checksum != detail::checksum_of_head(head)) {
        // A machine that loses power may leave a file longer than what was written to it.
        if (only_zeros_from(end_, size)) break;
        throw ReadError("a block's head does not match its checksum");
      }
      if (std::max(head.changes_size, head.motion_size) > detail::largest_section)
        throw ReadError("a step holds over 1 GB");
      const std::uint64_t length = sizeof head + head.changes_size + head.motion_size;
      if (size - end_ < length) break;
      take_block(head);
      end_ += length;
    }
  } catch (const ReadError& cause) {
    throw damaged_at(end_, cause.what());
  }
  return end_ > before ? Growth::grown : Growth::none;
}

void Reader::take_block(const BlockHead& head) {
  if (closed_) throw ReadError("something follows the end");
  if (!(head.time >= head_.origin && head.time < latest_time))
    throw ReadError("a time is out of range");
  const detail::Bytes changes =
      section(end_ + sizeof head, head.changes_size, head.changes_checksum);
  if (head.kind == BlockHead::end) {
    closed_ = true;
  } else if (head.kind == BlockHead::note) {
    detail::Decoder in(changes);
    Note note{.time = head.time - head_.origin, .body = in.get<Id>()};
    in.get_list(note.text);
    notes_.push_back(std::move(note));
  } else if (head.kind == BlockHead::step) {
    if (!index_.empty() && head.time <= index_.back().head.time)
      throw ReadError("its time runs backwards");
    if (!(head.step_length > 0 && head.step_length < latest_time))
      throw ReadError("a step has no length");
    follow_lives(latest_.apply_changes(changes));
    const bool unchanged = changes.empty() && !index_.empty();
    index_.push_back({end_, head, unchanged ? index_.back().revision : index_.size()});
    keep_checkpoint(changes.size());
  } else {
    throw ReadError("a block is of no known kind");
  }
}

void Reader::follow_lives(const State::Touched& touched) {
  const auto life_of = [&](Id id) -> Life& {
    if (lives_.empty() || id > lives_.back().id)
      return lives_.emplace_back(Life{.id = id, .first = index_.size()});
    const auto found = std::ranges::lower_bound(lives_, id, {}, &Life::id);
    if (found->id != id || found->gone) throw ReadError("a body's number is used twice");
    return *found;
  };
  for (const Id id : touched.described) life_of(id);
  for (const Id id : touched.removed) {
    Life& life = life_of(id);
    life.gone = index_.size();
    if (!life.name.empty() && !life.namesake) bearers_.erase(life.name);
  }
  for (const Id id : touched.described) {
    const Body* body = latest_.find(id);
    if (body == nullptr || body->name.empty()) continue;
    Life& life = life_of(id);
    if (!life.name.empty()) continue;
    life.name = body->name;
    life.namesake = !bearers_.insert(life.name).second;
  }
}

void Reader::keep_checkpoint(std::size_t change_bytes) {
  constexpr std::size_t cost_of_a_read = 256;
  if (change_bytes > 0) since_checkpoint_ += change_bytes + cost_of_a_read;
  if (since_checkpoint_ < checkpoint_spacing_) return;
  since_checkpoint_ = 0;
  checkpoints_.push_back({index_.size(), latest_});
  std::size_t bytes = 0;
  for (const Checkpoint& checkpoint : checkpoints_) bytes += footprint(checkpoint.state);
  constexpr std::size_t most_checkpoints = 1024;
  if ((bytes <= checkpoint_budget && checkpoints_.size() < most_checkpoints) ||
      checkpoints_.size() < 4)
    return;
  for (std::size_t i = 1; 2 * i < checkpoints_.size(); ++i)
    checkpoints_[i] = std::move(checkpoints_[2 * i]);
  checkpoints_.resize((checkpoints_.size() + 1) / 2);
  checkpoint_spacing_ *= 2;
}

Step Reader::step(std::size_t index) const {
  const BlockHead& head = index_.at(index).head;
  return {head.time - head_.origin, head.steps, head.step_length};
}

std::size_t Reader::index_at(double time) const {
  const auto found = std::ranges::partition_point(
      index_, [&](const Entry& entry) { return entry.head.time - head_.origin < time - 1e-9; });
  return std::min(static_cast<std::size_t>(found - index_.begin()), index_.size() - 1);
}

const Life* Reader::life(Id id) const {
  const auto found = std::ranges::lower_bound(lives_, id, {}, &Life::id);
  return found != lives_.end() && found->id == id ? &*found : nullptr;
}

const State& Reader::state(std::size_t index) {
  const Entry& wanted = index_.at(index);
  const std::size_t needed = wanted.revision + 1;
  const Checkpoint& nearest =
      *std::prev(std::ranges::upper_bound(checkpoints_, needed, {}, &Checkpoint::applied));
  if (cursor_.applied > needed || cursor_.applied < nearest.applied) cursor_ = nearest;
  const Entry* entry = &wanted;
  try {
    for (; cursor_.applied < needed; ++cursor_.applied) {
      entry = &index_[cursor_.applied];
      const BlockHead& head = entry->head;
      if (head.changes_size == 0) continue;
      cursor_.state.apply_changes(
          section(entry->offset + sizeof head, head.changes_size, head.changes_checksum));
    }
    entry = &wanted;
    const BlockHead& head = wanted.head;
    cursor_.state.apply_motion(section(wanted.offset + sizeof head + head.changes_size,
                                       head.motion_size, head.motion_checksum));
  } catch (const ReadError& cause) {
    cursor_ = {};
    throw damaged_at(entry->offset, cause.what());
  }
  return cursor_.state;
}

}  // namespace impactlab::capture
