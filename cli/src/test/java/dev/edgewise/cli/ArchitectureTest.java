package dev.edgewise.cli;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.Architectures;
import java.io.Serializable;
import java.util.Timer;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .importPackages("dev.edgewise");

  private static final DescribedPredicate<JavaClass> THREADS =
      assignableTo(Thread.class)
          .or(assignableTo(Executor.class))
          .or(type(Executors.class))
          .or(type(Timer.class))
          .or(resideInAPackage("java.util.concurrent.locks.."));

  private static final DescribedPredicate<JavaClass> INPUT_AND_OUTPUT =
      resideInAnyPackage(
              "java.io..", "java.nio.file..", "java.nio.channels..", "java.net..", "java.sql..")
          .and(not(type(Serializable.class)));

  @Test
  void dependenciesPointUpTheModuleTable() {
    Architectures.layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("algorithms")
        .definedBy("dev.edgewise.algorithms..")
        .optionalLayer("learning")
        .definedBy("dev.edgewise.learning..")
        .layer("cache")
        .definedBy("dev.edgewise.cache..")
        .layer("api")
        .definedBy("dev.edgewise.api..")
        .layer("node")
        .definedBy("dev.edgewise.node..")
        .layer("coordinator")
        .definedBy("dev.edgewise.coordinator..")
        .layer("tables")
        .definedBy("dev.edgewise.tables..")
        .layer("advice")
        .definedBy("dev.edgewise.advice..")
        .layer("load tests")
        .definedBy("dev.edgewise.loadtests..")
        .layer("cli")
        .definedBy("dev.edgewise.cli..")
        .whereLayer("algorithms")
        .mayNotAccessAnyLayer()
        .whereLayer("learning")
        .mayNotAccessAnyLayer()
        .whereLayer("cache")
        .mayNotAccessAnyLayer()
        .whereLayer("api")
        .mayNotAccessAnyLayer()
        .whereLayer("tables")
        .mayNotAccessAnyLayer()
        .whereLayer("advice")
        .mayOnlyAccessLayers("learning", "api", "tables")
        .whereLayer("node")
        .mayOnlyAccessLayers("algorithms", "learning", "cache", "api")
        .whereLayer("coordinator")
        .mayOnlyBeAccessedByLayers("load tests", "cli")
        .whereLayer("load tests")
        .mayOnlyBeAccessedByLayers("cli")
        .whereLayer("cli")
        .mayNotBeAccessedByAnyLayer()
        .ensureAllClassesAreContainedInArchitecture()
        .check(PRODUCT);
  }

  @Test
  void algorithmsUseNoFramework() {
    classes()
        .that()
        .resideInAnyPackage(
            "dev.edgewise.algorithms..",
            "dev.edgewise.learning..",
            "dev.edgewise.cache.policy..",
            "dev.edgewise.cache.offline..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "java..",
            "dev.edgewise..",
            "org.jspecify..",
            "org.apache.commons.math3..",
            "org.ojalgo..")
        .check(PRODUCT);
  }

  @Test
  void algorithmsUseNoFilesAndNoThreads() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.edgewise.algorithms..", "dev.edgewise.learning..")
        .should()
        .dependOnClassesThat(INPUT_AND_OUTPUT.or(THREADS))
        .check(PRODUCT);
  }

  @Test
  void theNodesProtocolIsPlainJavaThatASimulationCanRun() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "dev.edgewise.node.core..",
            "dev.edgewise.node.protocol..",
            "dev.edgewise.node.home..",
            "dev.edgewise.node.worker..",
            "dev.edgewise.node.gang..",
            "dev.edgewise.node.peers..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                    "io.vertx..", "io.netty..", "com.hazelcast..", "java.sql..", "org.sqlite..")
                .or(THREADS))
        .check(PRODUCT);
  }

  @Test
  void theEverydayVerbsUseNoServerCode() {
    noClasses()
        .that()
        .resideInAPackage("dev.edgewise.cli.verbs..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.vertx..", "com.hazelcast..", "org.slf4j..", "dev.edgewise.node..")
        .check(PRODUCT);
  }
}
