<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.edgewise</groupId>
    <artifactId>edge-node</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>node-content</artifactId>
  <description>Inputs, outputs, the live cache and origins.</description>

  <dependencies>
    <dependency>
      <groupId>dev.edgewise</groupId>
      <artifactId>node-support</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.edgewise</groupId>
      <artifactId>cache</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.httpcomponents.client5</groupId>
      <artifactId>httpclient5</artifactId>
      <version>5.6.4</version>
    </dependency>
    <dependency>
      <!-- The signer alone: none of the SDK's clients or credential providers is on the class path. -->
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>http-auth-aws</artifactId>
      <version>2.59.7</version>
    </dependency>
    <dependency>
      <groupId>dev.edgewise</groupId>
      <artifactId>node-core</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
