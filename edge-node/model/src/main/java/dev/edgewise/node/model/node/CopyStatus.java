package dev.edgewise.node.model.node;

import org.jspecify.annotations.Nullable;

/**
 * How safe a home's jobs are.
 *
 * @param copies how many nodes hold the jobs that it accepts now
 * @param standby null if it has none
 * @param note what an operator should know, to follow its name
 */
public record CopyStatus(int copies, @Nullable String standby, @Nullable String note) {
  public static final CopyStatus ALONE = new CopyStatus(1, null, null);
}
