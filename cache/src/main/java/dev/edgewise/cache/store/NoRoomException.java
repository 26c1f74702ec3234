package dev.edgewise.cache.store;

import java.io.IOException;

/** An object does not fit. The message names the limit. */
public final class NoRoomException extends IOException {
  private final boolean temporary;

  NoRoomException(String message, boolean temporary) {
    super(message);
    this.temporary = temporary;
  }

  public boolean isTemporary() {
    return temporary;
  }
}
