package dev.edgewise.cli.faults;

/** Long faults are cut short, unless {@code -Dedgewise.full} asks for them at full length. */
final class Scale {
  private static final boolean FULL = Boolean.getBoolean("edgewise.full");

  private Scale() {}

  static <T> T of(T shortForm, T fullForm) {
    return FULL ? fullForm : shortForm;
  }
}
