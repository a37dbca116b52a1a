#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "impactlab/debugger/capture_file.hpp"
#include "impactlab/debugger/history.hpp"
#include "impactlab/platform/job.hpp"
#include "impactlab/ui/document.hpp"
#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/selection.hpp"

namespace impactlab::ui {

/// What the window knows of the open capture beyond its frames. It follows the file as it grows,
/// and in the background finds faults, the selected body's history and every step of the plots.
class Investigation {
 public:
  Investigation(Lab& lab, Document& document, const Selection& selection, Plots& plots,
                Notices& notices)
      : lab_(lab), document_(document), selection_(selection), plots_(plots), notices_(notices) {}

  /// Call it in every frame.
  void update();

  /// Also while a branch of it is open; otherwise null.
  const std::shared_ptr<debugger::CaptureFile>& capture() const { return capture_; }
  /// Whether the file has grown in the last moments.
  bool is_live() const;
  /// Why the file could not be read on; empty if it could.
  const std::string& problem() const { return problem_; }

  /// Nothing until the first search is done.
  const std::optional<debugger::Findings>& findings() const { return findings_; }
  double search_done() const { return search_.done(); }
  /// The same for the selected body.
  const std::optional<debugger::History>& history() const { return history_; }
  double history_done() const { return tracing_.done(); }
  bool has_subject() const { return subject_ != capture::no_id; }

 private:
  using Clock = std::chrono::steady_clock;
  struct Curves {
    std::map<std::string, std::vector<glm::dvec2>> by_path;
    std::int64_t last_step = 0;
  };

  void start_over();
  void follow_file();
  void search();
  void trace_subject();
  void refine_plots();

  Lab& lab_;
  Document& document_;
  const Selection& selection_;
  Plots& plots_;
  Notices& notices_;

  std::shared_ptr<debugger::CaptureFile> capture_;
  std::string problem_;
  Clock::time_point polled_;
  std::optional<Clock::time_point> grown_;

  // Each job shares its worker, which goes on from where it stopped once the file has grown.
  std::shared_ptr<std::optional<debugger::Inspector>> inspector_;
  platform::Job<debugger::Findings> search_;
  std::size_t searched_ = 0;  ///< Steps.
  std::optional<debugger::Findings> findings_;

  std::string subject_name_;
  capture::Id subject_ = capture::no_id;
  std::shared_ptr<std::optional<debugger::Historian>> historian_;
  platform::Job<debugger::History> tracing_;
  std::size_t traced_ = 0;
  std::optional<debugger::History> history_;

  platform::Job<Curves> refining_;
};

}  // namespace impactlab::ui
