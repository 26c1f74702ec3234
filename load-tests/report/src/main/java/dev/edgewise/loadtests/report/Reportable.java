package dev.edgewise.loadtests.report;

import java.io.PrintWriter;
import java.util.List;

/** A result that can be shown as text and as charts. Its record components are its JSON. */
public interface Reportable {
  void print(PrintWriter out);

  List<Chart> charts();

  /** Returns the sentences with which a report opens, or none to name its first chart's winner. */
  default String answer() {
    return "";
  }
}
