package dev.edgewise.cli;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.lang.conditions.ArchConditions.be;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.Architectures;
import java.io.Serializable;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.apiguardian.api.API;
import org.junit.jupiter.api.Test;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .importPackages("dev.edgewise");

  private static final DescribedPredicate<JavaClass> MARKED_PUBLIC =
      DescribedPredicate.describe(
          "in a package that is marked with @API",
          type -> type.getPackage().isAnnotatedWith(API.class));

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
        .layer("verticle")
        .definedBy("dev.edgewise.verticle..")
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
        .whereLayer("verticle")
        .mayOnlyAccessLayers("api", "node")
        .whereLayer("verticle")
        .mayNotBeAccessedByAnyLayer()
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
            "org.apiguardian..",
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
        .resideInAnyPackage("dev.edgewise.node.core..", "dev.edgewise.node.model..")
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
        .resideInAnyPackage(
            "dev.edgewise.cli.verbs..", "dev.edgewise.cli.options..", "dev.edgewise.api.internal")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.vertx..", "com.hazelcast..", "org.slf4j..", "dev.edgewise.node..")
        .check(PRODUCT);
  }

  @Test
  void noPackageIsInACycle() {
    slices().matching("dev.edgewise.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  /** So a package cannot be promised without being checked, nor the reverse. */
  @Test
  void thePackagesMarkedAsPublicAreThoseThatJapicmpCompares() throws Exception {
    NodeList excludes =
        (NodeList)
            XPathFactory.newInstance()
                .newXPath()
                .evaluate(
                    "//*[*='japicmp-maven-plugin']//*[local-name()='exclude']",
                    new InputSource("../pom.xml"),
                    XPathConstants.NODESET);
    String[] excluded =
        IntStream.range(0, excludes.getLength())
            .mapToObj(index -> excludes.item(index).getTextContent() + "..")
            .toArray(String[]::new);
    DescribedPredicate<JavaClass> compared =
        resideInAnyPackage(
                "dev.edgewise.algorithms..",
                "dev.edgewise.learning..",
                "dev.edgewise.cache..",
                "dev.edgewise.api..")
            .and(resideOutsideOfPackages(excluded));

    classes().that(compared).should(be(MARKED_PUBLIC)).check(PRODUCT);
    // No release has the verticle yet, so there is no jar to compare it with.
    classes()
        .that(MARKED_PUBLIC)
        .should(be(compared.or(resideInAPackage("dev.edgewise.verticle"))))
        .check(PRODUCT);
  }

  @Test
  void noPublicSignatureNamesAnInternalClass() {
    List<JavaClass> open =
        PRODUCT.that(MARKED_PUBLIC).stream()
            .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
            .toList();
    Stream<JavaClass> ofMembers =
        open.stream()
            .flatMap(type -> type.getMembers().stream())
            .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
            .flatMap(member -> member.getAllInvolvedRawTypes().stream());

    assertThat(open).isNotEmpty();
    assertThat(
            ofMembers.filter(resideInAPackage("dev.edgewise..").and(not(MARKED_PUBLIC))).distinct())
        .isEmpty();
  }
}
