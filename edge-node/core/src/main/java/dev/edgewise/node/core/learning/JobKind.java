package dev.edgewise.node.core.learning;

import dev.edgewise.api.JobSpec;

/**
 * The keys under which run times are learned. They are hashes, as they appear on the board and a
 * command line may hold secrets.
 *
 * @param narrow the declared kind, the handler, or the program with its first operand
 * @param broad the fallback: the program alone
 */
public record JobKind(String narrow, String broad) {
  public static JobKind of(JobSpec job) {
    String named = job.kind() != null ? job.kind() : job.handler();
    if (named != null) {
      return new JobKind(key(named), key(named));
    }
    String program = (job.image() == null ? "" : job.image() + "\0") + job.command().get(0);
    String operand =
        job.command().stream().skip(1).filter(word -> !word.startsWith("-")).findFirst().orElse("");
    return new JobKind(key(program + "\0" + operand), key(program + "\0\0"));
  }

  private static String key(String text) {
    return Integer.toHexString(text.hashCode());
  }
}
