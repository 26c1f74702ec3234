package dev.edgewise.loadtests.report;

import java.io.PrintWriter;
import java.util.List;

/** A result that can be shown as text and as charts. Its record components are its JSON. */
public interface Reportable {
  void print(PrintWriter out);

  List<Chart> charts();

  /** Returns the sentences with which a report opens, given the charts that it shows. */
  default String answer(List<Chart> charts) {
    return Answers.from(charts);
  }
}
