package dev.edgewise.api.internal;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the audit trail records. Each action has its own limit, so none pushes another out. */
public enum AuditAction {
  JOB_SUBMIT("job.submit"),
  JOB_CANCEL("job.cancel"),
  JOB_RERUN("job.rerun"),
  SECRET_PUT("secret.put"),
  SECRET_REMOVE("secret.remove"),
  FUNCTION_DEPLOY("function.deploy"),
  FUNCTION_REMOVE("function.remove"),
  SCHEDULE_ADD("schedule.add"),
  SCHEDULE_REMOVE("schedule.remove"),
  TOKEN_CREATE("token.create"),
  TOKEN_REVOKE("token.revoke"),
  NODE_INVITE("node.invite"),
  NODE_REVOKE("node.revoke"),
  NODE_DRAIN("node.drain"),
  NODE_TAKEOVER("node.takeover"),
  POLICY_SET("policy.set"),
  MODEL_RESET("model.reset"),
  CONSOLIDATION_START("consolidation.start");

  /**
   * One use of an action.
   *
   * @param tenant whose job, secret, function or token it was; null for what concerns the whole
   *     fleet
   */
  public record Event(
      AuditAction action, @Nullable String tenant, String target, @Nullable String detail) {
    public Event of(String owner) {
      return new Event(action, owner, target, detail);
    }

    public Event with(String more) {
      return new Event(action, tenant, target, more);
    }
  }

  private final String label;

  AuditAction(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  public Event on(String target) {
    return new Event(this, null, target, null);
  }

  /** Returns the labels that a word such as {@code token.create} or {@code token} stands for. */
  public static List<String> labelsFor(String word) {
    List<String> all = Stream.of(values()).map(AuditAction::label).toList();
    List<String> chosen =
        all.stream().filter(label -> label.equals(word) || label.startsWith(word + ".")).toList();
    if (chosen.isEmpty()) {
      throw new IllegalArgumentException(
          "action must be one of these, or the word before the dot: " + String.join(", ", all));
    }
    return chosen;
  }
}
