package dev.edgewise.cli.verbs;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.tables.output.SafeText;
import dev.edgewise.tables.output.TextTable;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a verb prints. Jobs' text passes through here, and must not steer the terminal. */
final class Terminal {
  /** For a {@code TextTable}, which makes its own cells safe. */
  final PrintWriter out;

  private final PrintWriter err;
  private @Nullable String lastNote; // Guarded by this.

  Terminal(PrintWriter out, PrintWriter err) {
    this.out = out;
    this.err = err;
  }

  void line(String text) {
    out.println(SafeText.forTerminal(text));
  }

  /** Prints a table after a blank line, unless it has no rows. */
  void section(TextTable<?> table) {
    if (!table.isEmpty()) {
      out.println();
      table.print(out);
    }
  }

  void json(Object document) {
    out.println(Wire.tree(document).toPrettyString());
  }

  /** Prints on standard error, unless that would repeat the note before. */
  synchronized void note(String text) {
    if (!text.equals(lastNote)) {
      lastNote = text;
      err.println("edgewise: " + SafeText.forTerminal(text));
    }
  }

  ProgressBar progress() {
    return new ProgressBar(err, SecretInput.terminal().isPresent());
  }

  /** Says so if a job that was just sent had ended before. A new one is never final at once. */
  void noteIfResent(Job accepted) {
    if (accepted.state().isFinal()) {
      note(
          "job %s had already ended as %s, so nothing new was started"
              .formatted(accepted.id(), accepted.state().label()));
    }
  }

  /** Names the nodes that a change has not reached, if any. */
  void noteUnaware(List<String> nodes) {
    if (!nodes.isEmpty()) {
      note("these nodes will learn of it when they are back in reach: " + String.join(", ", nodes));
    }
  }

  /** Names the nodes that a list lacks word from, if any. */
  void noteIfPartial(List<String> nodes) {
    if (!nodes.isEmpty()) {
      note("the list may be out of date: no answer from " + String.join(", ", nodes));
    }
  }

  /** Says why a job waits, if its home has given a reason. */
  void noteIfWaiting(Job job) {
    if (job.state() == JobState.QUEUED && job.reason() != null) {
      note(JobText.outcome(job));
    }
  }
}
