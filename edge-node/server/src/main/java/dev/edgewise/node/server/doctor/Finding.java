package dev.edgewise.node.server.doctor;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * The result of one check.
 *
 * @param advice what to do; null if all is well
 */
public record Finding(Level level, String subject, String detail, @Nullable String advice) {
  /** A warning leaves the node able to run. */
  public enum Level {
    @JsonProperty("ok")
    OK,
    @JsonProperty("warning")
    WARNING,
    @JsonProperty("problem")
    PROBLEM
  }

  public static Finding ok(String subject, String detail) {
    return new Finding(Level.OK, subject, detail, null);
  }

  static Finding warning(String subject, String detail, String advice) {
    return new Finding(Level.WARNING, subject, detail, advice);
  }

  public static Finding problem(String subject, String detail, String advice) {
    return new Finding(Level.PROBLEM, subject, detail, advice);
  }
}
