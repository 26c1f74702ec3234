<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.edgewise</groupId>
    <artifactId>load-tests</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>load-tests-report</artifactId>
  <description>Results as JSON, and as an HTML page with charts.</description>

  <dependencies>
    <dependency>
      <groupId>dev.edgewise</groupId>
      <artifactId>tables</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
  </dependencies>
</project>
