#include "impactlab/ui/investigation.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "impactlab/files/errors.hpp"
#include "impactlab/frame/measure.hpp"

namespace impactlab::ui {
namespace {

using namespace std::chrono_literals;

/// A game that starts again empties its file, and has no step to show at first.
bool holds_a_step(const std::filesystem::path& path) {
  try {
    return capture::Reader(path).size() > 0;
  } catch (const capture::ReadError&) {
    return false;
  }
}

/// The earliest time at which two lists of spells disagree.
std::optional<double> first_difference(const std::vector<debugger::Spell>& before,
                                       const std::vector<debugger::Spell>& now) {
  std::optional<double> first;
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (i < before.size() && before[i] == now[i]) continue;
    const double time = i < before.size() ? now[i].until : now[i].from;
    first = std::min(first.value_or(time), time);
  }
  return first;
}

}  // namespace

bool Investigation::is_live() const {
  return grown_ && Clock::now() < *grown_ + 2s &&
         !capture_->with_reader([](const auto& reader) { return reader.is_closed(); });
}

void Investigation::update() {
  if (capture_ != document_.source().capture) start_over();
  if (!capture_ || !problem_.empty()) return;
  try {
    if (lab_.session().is_capture()) follow_file();
    search();
    if (!lab_.session().is_capture()) return;
    trace_subject();
    refine_plots();
  } catch (const files::InputError& error) {
    // What looks like damage may be a new run, written over the old one.
    if (capture_->is_replaced()) return;
    notices_.complain(problem_ = error.what());
  }
}

void Investigation::start_over() {
  capture_ = document_.source().capture;
  search_.abandon();
  tracing_.abandon();
  refining_.abandon();
  inspector_ = std::make_shared<std::optional<debugger::Inspector>>();
  searched_ = 0;
  findings_.reset();
  subject_name_.clear();
  subject_ = capture::no_id;
  history_.reset();
  problem_.clear();
  grown_.reset();
}

void Investigation::follow_file() {
  if (Clock::now() < polled_ + 30ms || document_.is_loading()) return;
  polled_ = Clock::now();
  const capture::Reader::Growth growth = capture_->refresh();
  if (growth == capture::Reader::Growth::replaced && holds_a_step(capture_->path())) {
    notices_.notify("The game has begun a new capture");
    document_.open(capture_->path().string());
  }
  if (growth != capture::Reader::Growth::grown) return;
  const bool is_first = !std::exchange(grown_, polled_);
  lab_.later([is_first](session::Session& session) {
    if (!session.is_capture()) return;
    const bool follows = !session.in_past() || (is_first && !session.paused);
    session.read_capture();
    if (follows) session.seek(session.end_time());
  });
}

void Investigation::search() {
  if (std::optional<debugger::Findings> found = search_.take()) {
    const auto stale =
        first_difference(findings_ ? findings_->spells : decltype(found->spells){}, found->spells);
    findings_ = std::move(found);
    if (stale) {
      capture_->mark(findings_->spells);
      lab_.later([stale](session::Session& session) {
        if (session.is_capture()) session.read_capture(*stale - 2 * session::same_moment);
      });
    }
  }
  if (search_.is_pending() || searched_ == capture_->frame_count()) return;
  searched_ = capture_->frame_count();
  search_.start(
      [inspector = inspector_, path = capture_->path()](platform::Progress& progress) {
        if (!*inspector) inspector->emplace(path);
        (*inspector)->catch_up(std::ref(progress));
        return (*inspector)->findings();
      },
      platform::Priority::background);
}

void Investigation::trace_subject() {
  const std::string name = selection_.body();
  const frame::Body* shown = name.empty() ? nullptr : lab_.frame().find(name);
  capture::Id id = shown != nullptr ? shown->id : subject_;
  if (std::exchange(subject_name_, name) != name && shown == nullptr) {
    id = capture_->with_reader([&](const capture::Reader& reader) {
      const auto life = std::ranges::find(reader.lives(), name, [](const capture::Life& other) {
        return debugger::name_of(other);
      });
      return life != reader.lives().end() ? life->id : capture::no_id;
    });
  }
  if (std::exchange(subject_, id) != id) {
    tracing_.abandon();
    historian_ = std::make_shared<std::optional<debugger::Historian>>();
    traced_ = 0;
    history_.reset();
  }
  if (std::optional<debugger::History> found = tracing_.take()) history_ = std::move(found);
  if (!has_subject() || tracing_.is_pending() || traced_ == capture_->frame_count()) return;
  traced_ = capture_->frame_count();
  tracing_.start(
      [historian = historian_, path = capture_->path(), id](platform::Progress& progress) {
        if (!*historian) historian->emplace(path, id);
        (*historian)->catch_up(std::ref(progress));
        return (*historian)->history();
      },
      platform::Priority::background);
}

/// Plots begin with the timeline's frames, which of a long capture are only a sample.
void Investigation::refine_plots() {
  const session::Track& track = lab_.session().track();
  if (std::optional<Curves> curves = refining_.take()) {
    for (auto& [path, points] : curves->by_path)
      plots_.series.replace(track, path, std::move(points), curves->last_step);
  }
  if (refining_.is_pending() || !findings_) return;
  const std::vector<std::string> paths = plots_.series.sampled(track);
  if (paths.empty()) return;
  refining_.start(
      [paths, file = capture_->path(), spells = findings_->spells,
       last = track.timeline().last().step](platform::Progress& progress) {
        debugger::CaptureFile own(file);
        own.mark(spells);
        const std::vector<frame::Measure> measures(paths.begin(), paths.end());
        Curves curves{.last_step = std::min<std::int64_t>(last, own.frame_count() - 1)};
        for (std::int64_t step = 0; step <= curves.last_step && !progress.cancelled; ++step) {
          const auto frame = own.frame(step);
          for (std::size_t i = 0; i < paths.size(); ++i) {
            curves.by_path[paths[i]].emplace_back(
                frame->time,
                measures[i].read(*frame).value_or(std::numeric_limits<double>::quiet_NaN()));
          }
        }
        return curves;
      },
      platform::Priority::background);
}

}  // namespace impactlab::ui
