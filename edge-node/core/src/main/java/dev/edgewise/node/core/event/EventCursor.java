package dev.edgewise.node.core.event;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.model.event.EventQueries.Position;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How far a reader is at each home, which is all that a node needs to go on for it.
 *
 * @param began where it starts at a home that it has yet to meet
 */
record EventCursor(Position began, Map<String, Place> homes) {
  /** With more, a cursor could outgrow the header in which it is sent back. */
  static final int MAX_HOMES = 64;

  private static final int RADIX = Character.MAX_RADIX;
  private static final String NUMBER = "([0-9a-z]{1,11})";
  private static final Pattern HOME =
      Pattern.compile("([\\w.-]{1,63}):" + NUMBER + ":" + NUMBER + "(:u)?");

  /** A reader's position at a home, and whether it has been told that the home is out of reach. */
  record Place(Position position, boolean unreachable) {}

  static EventCursor parse(String text) {
    String[] parts = text.split("~", MAX_HOMES + 1);
    if (!parts[0].matches(NUMBER)) {
      throw malformed();
    }
    Map<String, Place> homes = new TreeMap<>();
    for (int index = 1; index < parts.length; index++) {
      Matcher home = HOME.matcher(parts[index]);
      if (!home.matches()) {
        throw malformed();
      }
      Position position =
          new Position(Long.parseLong(home.group(2), RADIX), Long.parseLong(home.group(3), RADIX));
      homes.put(home.group(1), new Place(position, home.group(4) != null));
    }
    return new EventCursor(new Position(Position.BY_TIME, Long.parseLong(parts[0], RADIX)), homes);
  }

  String text() {
    StringBuilder text = new StringBuilder(Long.toString(began.stamp(), RADIX));
    homes.forEach(
        (home, place) ->
            text.append('~')
                .append(home)
                .append(':')
                .append(Long.toString(place.position().incarnation(), RADIX))
                .append(':')
                .append(Long.toString(place.position().stamp(), RADIX))
                .append(place.unreachable() ? ":u" : ""));
    return text.toString();
  }

  private static EdgewiseException malformed() {
    return new EdgewiseException(400, "a cursor or Last-Event-ID must be that of an earlier event");
  }
}
