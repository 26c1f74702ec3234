package dev.edgewise.api.internal.format;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An output's nine permission bits, in octal. Null stands for the usual 644, which is left to the
 * umask. Everything here blocks.
 */
public final class FileModes {
  private static final int USUAL = 0644;

  private static final List<PosixFilePermission> HIGHEST_FIRST =
      List.of(PosixFilePermission.values());

  private FileModes() {}

  /** Returns whether a mode in octal lets a file's owner run it. Null is the usual mode. */
  public static boolean isExecutable(@Nullable String mode) {
    return mode != null && mode.matches("[0-7]?[1357][0-7]{2}");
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
        : Files.createFile(file, PosixFilePermissions.asFileAttribute(permissions(0600)));
  }

  /** A file system without permissions, such as FAT, may refuse them; the file is kept anyway. */
  public static Path apply(Path file, @Nullable String mode) {
    if (mode != null && hasModes(file)) {
      try {
        Files.setPosixFilePermissions(file, permissions(Integer.parseInt(mode, 8)));
      } catch (IOException notSupported) {
        // It keeps the mode that it was made with.
      }
    }
    return file;
  }

  private static Set<PosixFilePermission> permissions(int bits) {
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
