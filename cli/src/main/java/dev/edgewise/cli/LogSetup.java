package dev.edgewise.cli;

import ch.qos.logback.classic.ClassicConstants;
import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.Encoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import ch.qos.logback.core.status.NopStatusListener;

/** Sets up the log. It is code, since an XML file makes Logback load some 500 more classes. */
public final class LogSetup extends ContextAwareBase implements Configurator {
  /** Messages may quote users' text, which must not forge a line or steer the terminal. */
  private static final String LINE =
      "%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %logger{0}: %replace(%msg){'\\p{Cc}+', ' '}%n";

  @Override
  public ExecutionStatus configure(LoggerContext log) {
    if (System.getProperty(ClassicConstants.CONFIG_FILE_PROPERTY) != null) {
      return ExecutionStatus.INVOKE_NEXT_IF_ANY;
    }
    // Logback would report on itself on standard output, which belongs to results.
    log.getStatusManager().add(new NopStatusListener());
    setLevels(log);

    Encoder<ILoggingEvent> encoder =
        "json".equals(System.getenv("EDGEWISE_LOG_FORMAT")) ? json() : text();
    encoder.setContext(log);
    encoder.start();
    ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
    appender.setContext(log);
    appender.setTarget("System.err");
    appender.setEncoder(encoder);
    appender.start();
    log.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  private static void setLevels(LoggerContext log) {
    log.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(ofLibraries(Level.WARN));
    log.getLogger("dev.edgewise")
        .setLevel(Level.toLevel(System.getenv("EDGEWISE_LOG_LEVEL"), Level.INFO));
    // It warns at length about ordinary events, such as a peer stopping.
    log.getLogger("com.hazelcast").setLevel(ofLibraries(Level.ERROR));
    // It warns of every round of an election. The node logs the verdict.
    log.getLogger("io.microraft").setLevel(ofLibraries(Level.ERROR));
    // These repeat, with stack traces, for each message to a peer that has just gone.
    log.getLogger("io.vertx.core.eventbus.impl.clustered").setLevel(ofLibraries(Level.ERROR));
    log.getLogger("io.vertx.core.net.impl.ConnectionBase").setLevel(ofLibraries(Level.OFF));
    log.getLogger("io.netty.handler.ssl.SslHandler").setLevel(ofLibraries(Level.ERROR));
    // Vert.x makes it log a stack trace for a client that connects while its server closes.
    log.getLogger("io.netty.bootstrap.ServerBootstrap").setLevel(ofLibraries(Level.ERROR));
    // At debug it prints origins' passwords and every byte that they send.
    log.getLogger("org.apache.hc").setLevel(Level.WARN);
    // At debug it prints the request that it signs, with the session token.
    log.getLogger("software.amazon").setLevel(Level.WARN);
  }

  private static Level ofLibraries(Level otherwise) {
    return Level.toLevel(System.getenv("EDGEWISE_LIBRARY_LOG_LEVEL"), otherwise);
  }

  private static Encoder<ILoggingEvent> text() {
    PatternLayoutEncoder encoder = new PatternLayoutEncoder();
    encoder.setPattern(LINE);
    return encoder;
  }

  private static Encoder<ILoggingEvent> json() {
    JsonEncoder encoder = new JsonEncoder();
    encoder.setWithFormattedMessage(true);
    encoder.setWithMessage(false);
    encoder.setWithArguments(false);
    encoder.setWithContext(false);
    encoder.setWithMDC(false);
    encoder.setWithNanoseconds(false);
    encoder.setWithSequenceNumber(false);
    return encoder;
  }
}
