package dev.edgewise.node.core.home;

import dev.edgewise.api.JobState;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.CallTerms;
import java.util.function.BiConsumer;

/**
 * Drops the calls that are past their deadlines and with no worker in reach. A worker drops its
 * own.
 */
final class CallDeadlines {
  private static final long LOOK_AGAIN_MICROS = 200_000;

  private final Loop loop;
  private final DispatchIndex dispatches;
  private final BiConsumer<OpenJob, AttemptOutcome> end;

  CallDeadlines(Loop loop, DispatchIndex dispatches, BiConsumer<OpenJob, AttemptOutcome> end) {
    this.loop = loop;
    this.dispatches = dispatches;
    this.end = end;
  }

  void watch(OpenJob job) {
    Long dropAt = job.dropAtMicros();
    if (dropAt != null) {
      job.onceFinal(loop.after(Math.max(0, dropAt - loop.nowMicros()), () -> look(job))::cancel);
    }
  }

  private void look(OpenJob job) {
    Stage stage = job.stage();
    if (stage instanceof Stage.Waiting) {
      end.accept(
          job,
          AttemptOutcome.unreported(JobState.TIMED_OUT, CallTerms.tooLate(job.decided().spec())));
    } else if (stage instanceof Stage.Dispatched out && !dispatches.isInSession(out.node())) {
      end.accept(
          job,
          AttemptOutcome.unreported(
              JobState.TIMED_OUT,
              "its deadline has passed, and " + out.node() + " is out of reach"));
    } else if (stage instanceof Stage.Dispatched) {
      loop.after(LOOK_AGAIN_MICROS, () -> look(job));
    }
  }
}
