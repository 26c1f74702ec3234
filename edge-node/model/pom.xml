<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.edgewise</groupId>
    <artifactId>edge-node</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>node-model</artifactId>
  <description>Values, peer messages and journal records, with their codec.</description>

  <dependencies>
    <dependency>
      <groupId>dev.edgewise</groupId>
      <artifactId>api</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <!-- So that the compiler keeps Vert.x out of the model and the core. -->
        <exclusion>
          <groupId>io.vertx</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Jackson looks at every method of a job, and some of them name Vert.x's JSON. -->
    <dependency>
      <groupId>io.vertx</groupId>
      <artifactId>vertx-core</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.edgewise</groupId>
      <artifactId>online-algorithms</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.edgewise</groupId>
      <artifactId>learning</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-cbor</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
  </dependencies>
</project>
