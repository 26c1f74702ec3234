package dev.edgewise.cli.compatibility;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;

/** Finds the command lines that one {@link CommandDescription} takes and a later one does not. */
final class CommandComparison {
  private CommandComparison() {}

  static List<String> breaks(JsonNode before, JsonNode after) {
    List<String> breaks = new ArrayList<>();
    before.forEachEntry(
        (name, was) -> {
          JsonNode is = after.path(name);
          if (is.isMissingNode()) {
            breaks.add(name + ": removed");
          } else if (!takesAsMuch(was, is)) {
            breaks.add(name + ": was " + was + ", and is " + is);
          }
        });
    after.forEachEntry(
        (name, is) -> {
          if (is.path("required").asBoolean()
              && before.has(is.path("of").asText())
              && !before.path(name).path("required").asBoolean()) {
            breaks.add(name + ": now required");
          }
        });
    return breaks;
  }

  private static boolean takesAsMuch(JsonNode was, JsonNode is) {
    List<String> oldChoices = Json.texts(was.path("choices"));
    List<String> newChoices = Json.texts(is.path("choices"));
    return is.path("least").asInt() <= was.path("least").asInt()
        && is.path("most").asInt() >= was.path("most").asInt()
        // A switch that began to take a value would swallow the word after it.
        && (is.path("most").asInt() == 0) == (was.path("most").asInt() == 0)
        && (is.path("repeatable").asBoolean() || !was.path("repeatable").asBoolean())
        && (is.path("split").equals(was.path("split")) || splitsNoChoice(was, is))
        && (newChoices.isEmpty() || (!oldChoices.isEmpty() && newChoices.containsAll(oldChoices)));
  }

  /** A flag that took only listed words may begin to take several, if that cuts none of them. */
  private static boolean splitsNoChoice(JsonNode was, JsonNode is) {
    List<String> choices = Json.texts(was.path("choices"));
    return was.path("split").asText().isEmpty()
        && !choices.isEmpty()
        && choices.stream()
            .allMatch(choice -> choice.split(is.path("split").asText(), -1).length == 1);
  }
}
