package dev.edgewise.api.internal.format;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A file's nine permission bits, in octal. Null stands for the usual 644, which is left to the
 * umask. What takes a path blocks.
 */
public final class FileModes {
  private static final int USUAL = 0644;
  private static final Pattern OCTAL = Pattern.compile("0?[0-7]{3}");

  private static final List<PosixFilePermission> HIGHEST_FIRST =
      List.of(PosixFilePermission.values());

  private FileModes() {}

  /** Returns a mode as three digits, or says what is wrong with it. */
  public static String check(String typed) {
    if (!OCTAL.matcher(typed).matches()) {
      throw new IllegalArgumentException(
          "a mode is three octal digits such as 640, without set-user-id and the like, not '%s'"
              .formatted(typed));
    }
    return typed.substring(typed.length() - 3);
  }

  /** Returns whether a mode in octal lets a file's owner run it. Null is the usual mode. */
  public static boolean isExecutable(@Nullable String mode) {
    return mode != null && (Integer.parseInt(mode, 8) & 0100) != 0;
  }

  /**
   * Returns whether a mode goes without saying, once it is known whether the file is executable.
   */
  public static boolean isUsual(String mode) {
    return mode.equals("644") || mode.equals("755");
  }

  /** Unless its owner may run the file already, lets the owner and all who may read it do so. */
  public static String runnable(String mode) {
    int bits = Integer.parseInt(mode, 8);
    return isExecutable(mode) ? mode : Integer.toOctalString(bits | 0100 | ((bits & 0444) >> 2));
  }

  public static @Nullable String of(Path file) throws IOException {
    int bits =
        hasModes(file)
            ? Files.getPosixFilePermissions(file).stream().mapToInt(FileModes::bit).sum()
            : USUAL;
    return bits == USUAL ? null : "%03o".formatted(bits);
  }

  /** Makes a file to download to. If it is to get a mode, only its owner can open it until then. */
  public static Path createPartial(Path file, @Nullable String mode) throws IOException {
    return mode == null || !hasModes(file)
        ? Files.createFile(file)
        : Files.createFile(file, PosixFilePermissions.asFileAttribute(permissions("600")));
  }

  /** A file system without permissions, such as FAT, may refuse them; the file is kept anyway. */
  public static Path apply(Path file, @Nullable String mode) {
    if (mode != null && hasModes(file)) {
      try {
        Files.setPosixFilePermissions(file, permissions(mode));
      } catch (IOException notSupported) {
        // It keeps the mode that it was made with.
      }
    }
    return file;
  }

  public static Set<PosixFilePermission> permissions(String mode) {
    int bits = Integer.parseInt(mode, 8);
    return HIGHEST_FIRST.stream()
        .filter(permission -> (bits & bit(permission)) != 0)
        .collect(Collectors.toSet());
  }

  private static int bit(PosixFilePermission permission) {
    return 0400 >> HIGHEST_FIRST.indexOf(permission);
  }

  private static boolean hasModes(Path file) {
    return file.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
