#include "impactlab/scene/writer.hpp"

#include "impactlab/replay/records.hpp"

namespace impactlab::replay {
namespace {

using namespace replay_format;

/// A sixtieth of a second, and a little for rounding.
constexpr double longest_gap = 1.0 / 60 + 1e-9;

// A block is unpacked whole to reach one frame, so these bound the cost of a jump in time.
constexpr std::size_t block_bytes = 4U << 20U;
constexpr std::size_t block_frames = 240;

struct SharedList {
  std::shared_ptr<const void> list;
  std::size_t size = 0;  ///< Bytes in the file.
};

std::vector<ShapeArt> art_of(const scene::Scene& scene) {
  std::vector<ShapeArt> art;
  std::size_t number = 0;
  for (const scene::Body& body : scene.bodies) {
    scene::for_each_shape(body.shape, [&](const scene::Shape& shape) {
      if (shape.art) art.push_back({number, *shape.art});
      ++number;
    });
  }
  return art;
}

}  // namespace

class ReplayWriter::State {
 public:
  State(const std::filesystem::path& path, const scene::Scene& scene) : file_(path) {
    write(BlockKind::head, Head{IMPACTLAB_VERSION, scene.name, scene::write(scene), art_of(scene)});
  }

  void add(const sim::Simulation& simulation, const frame::Frame& frame) {
    if (frame.step != next_step_++) throw std::logic_error("a replay needs every step, in order");
    if (frame.step > 0 &&
        (latest_.step == 0 || !latest_.events.empty() || frame.time - kept_at_ > longest_gap)) {
      keep_latest();
    } else {
      skipped_impacts_.insert(skipped_impacts_.end(), latest_.impacts.begin(),
                              latest_.impacts.end());
    }
    index_.hashes.push_back(simulation.hash());
    set_latest(simulation, frame);
  }

  void finish(const sim::Simulation& simulation, const std::vector<CameraSample>& camera) {
    if (simulation.steps() + 1 != next_step_)
      throw std::logic_error("a replay lacks its last step");
    // Commands may have followed the last step.
    set_latest(simulation, simulation.frame());
    keep_latest();
    flush();
    Tail tail{simulation.commands(), camera, simulation.hash()};
    std::ranges::stable_sort(tail.camera, {}, &CameraSample::time);
    write(BlockKind::tail, tail);
    file_.commit();
  }

 private:
  void write(BlockKind kind, const auto& record) {
    Encoder out(&shelves_);
    transfer(out, record);
    file_.write(kind, out.take());
  }

  /// Events come from the simulation's own list, which also has those that commands caused.
  void set_latest(const sim::Simulation& simulation, frame::Frame frame) {
    const auto& events = simulation.events();
    frame.events.assign(events.begin() + static_cast<std::ptrdiff_t>(events_kept_), events.end());
    latest_ = std::move(frame);
  }

  /// Writes a list that frames share, unless the frame before had it. Returns its bytes.
  template <class Item>
  std::size_t share(std::shared_ptr<const std::vector<Item>> list, SharedList& last) {
    if (list == last.list) return 0;
    const std::size_t start = frames_.size();
    frames_.list(list ? std::span(*list) : std::span<const Item>());
    last = {std::move(list), frames_.size() - start};
    return last.size;
  }

  void keep_latest() {
    latest_.impacts.insert(latest_.impacts.begin(), skipped_impacts_.begin(),
                           skipped_impacts_.end());
    skipped_impacts_.clear();
    const auto& backdrop = latest_.bodies.backdrop();
    const SharingEntry sharing{
        latest_.step,
        share<frame::Body>({backdrop, backdrop ? &backdrop->bodies : nullptr}, backdrop_),
        share(latest_.resting_contacts, resting_)};
    if (sharing.backdrop_size + sharing.resting_size > 0) index_.sharing.push_back(sharing);
    const std::size_t start = frames_.size();
    transfer(frames_, latest_);
    index_.frames.push_back(
        {latest_.step, latest_.time, frames_.size() - start, latest_.events.size()});
    index_.events.insert(index_.events.end(), latest_.events.begin(), latest_.events.end());
    events_kept_ += latest_.events.size();
    kept_at_ = latest_.time;
    // Each block repeats the shared lists, so they must not fill it.
    if (frames_.size() >= block_bytes + 2 * (backdrop_.size + resting_.size) ||
        index_.frames.size() >= block_frames)
      flush();
  }

  void flush() {
    if (index_.frames.empty()) return;
    // Models are written before the records that refer to them, so they need their numbers first.
    for (const auto& info : std::get<Numbering<frame::BodyInfo>>(shelves_).fresh) {
      std::get<Numbering<frame::Model>>(shelves_).number_of(info->model);
    }
    write(BlockKind::index, std::exchange(index_, {}));
    file_.write(BlockKind::frames, frames_.take());
    backdrop_ = resting_ = {};
  }

  BlockWriter file_;
  Shelves<Numbering> shelves_;
  Encoder frames_{&shelves_};
  SharedList backdrop_;
  SharedList resting_;
  Index index_;
  frame::Frame latest_;  ///< Whether it is needed shows only when the next one arrives.
  std::vector<frame::Impact> skipped_impacts_;  ///< Of the frames left out since the last kept.
  std::int64_t next_step_ = 0;
  std::size_t events_kept_ = 0;
  double kept_at_ = 0;
};

ReplayWriter::ReplayWriter(const std::filesystem::path& path, const scene::Scene& scene)
    : state_(std::make_unique<State>(path, scene)) {}

ReplayWriter::~ReplayWriter() = default;

void ReplayWriter::add(const sim::Simulation& simulation, const frame::Frame& frame) {
  state_->add(simulation, frame);
}

void ReplayWriter::finish(const sim::Simulation& simulation,
                          const std::vector<CameraSample>& camera) {
  state_->finish(simulation, camera);
}

}  // namespace impactlab::replay
