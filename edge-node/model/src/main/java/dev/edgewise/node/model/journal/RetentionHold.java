package dev.edgewise.node.model.journal;

/** While the journal has a note of this topic, it deletes no finished job. */
public interface RetentionHold {
  Topic<Boolean> TOPIC = new Topic<>("retention-hold", Boolean.class);
}
