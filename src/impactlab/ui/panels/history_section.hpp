#pragma once

namespace impactlab::ui {

class Investigation;
class Lab;

/// Who touched the selected body of a capture, and what became of it. A click goes to that moment.
void draw_body_history(Lab& lab, const Investigation& investigation);

}  // namespace impactlab::ui
