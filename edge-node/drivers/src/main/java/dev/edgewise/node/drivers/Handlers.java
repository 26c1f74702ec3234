package dev.edgewise.node.drivers;

import dev.edgewise.api.JobHandler;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The handlers that a node offers: the built-in ones, its application's and its plug-ins'. All jars
 * of the plug-in directory share one class loader, so a plug-in's libraries can lie beside it.
 */
public final class Handlers {
  private final SortedMap<String, JobHandler> byName = new TreeMap<>();
  private final Map<String, AtomicInteger> abandoned = new ConcurrentHashMap<>();

  Handlers(List<JobHandler> handlers) {
    handlers.forEach(this::add);
  }

  /**
   * Loads the jars in a directory, which may be absent. It blocks.
   *
   * @param speed how fast this node does timed work
   * @throws IllegalArgumentException naming a broken jar, or a name that is taken twice
   */
  public static Handlers load(Path pluginDir, double speed) {
    Handlers handlers = new Handlers(List.of(new EchoHandler(), new TimedWorkHandler(speed)));
    if (Files.exists(pluginDir)) {
      // Never closed: handlers load classes for as long as the node runs.
      ClassLoader loader =
          new URLClassLoader("plug-ins", jarsIn(pluginDir), JobHandler.class.getClassLoader());
      try {
        ServiceLoader.load(JobHandler.class, loader).forEach(handlers::add);
      } catch (ServiceConfigurationError | LinkageError e) {
        throw new IllegalArgumentException(
            "a plug-in in %s cannot be loaded: %s%s"
                .formatted(pluginDir, e, e.getCause() == null ? "" : ": " + e.getCause()),
            e);
      }
    }
    return handlers;
  }

  /** Adds handlers that were made in code. Call it before any job runs. */
  public Handlers with(List<JobHandler> more) {
    more.forEach(this::add);
    return this;
  }

  /** Returns the names in alphabetical order. */
  public List<String> names() {
    return List.copyOf(byName.keySet());
  }

  @Nullable JobHandler named(String name) {
    return byName.get(name);
  }

  /** Counts a handler's calls that ignored their interrupts and still hold a thread. */
  AtomicInteger abandoned(String name) {
    return abandoned.computeIfAbsent(name, first -> new AtomicInteger());
  }

  private void add(JobHandler handler) {
    String name = handler.name();
    if (name == null || name.isBlank()) {
      throw new IllegalArgumentException("the handler " + describe(handler) + " has no name");
    }
    JobHandler earlier = byName.putIfAbsent(name, handler);
    if (earlier != null) {
      throw new IllegalArgumentException(
          "two handlers are named '%s': %s and %s"
              .formatted(name, describe(earlier), describe(handler)));
    }
  }

  private static String describe(JobHandler handler) {
    Class<?> type = handler.getClass();
    return type.getName() + " in " + type.getProtectionDomain().getCodeSource().getLocation();
  }

  private static URL[] jarsIn(Path directory) {
    List<URL> jars = new ArrayList<>();
    try (Stream<Path> files = Files.list(directory)) {
      for (Path jar : files.filter(file -> file.toString().endsWith(".jar")).sorted().toList()) {
        jars.add(checked(jar));
      }
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "the plug-in directory " + directory + " cannot be read: " + e, e);
    }
    return jars.toArray(URL[]::new);
  }

  // A class loader passes over a damaged jar without a word.
  private static URL checked(Path jar) {
    try {
      new JarFile(jar.toFile()).close();
      return jar.toUri().toURL();
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "the plug-in " + jar + " is not a readable jar: " + e.getMessage(), e);
    }
  }
}
