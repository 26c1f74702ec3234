<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.edgewise</groupId>
    <artifactId>edgewise</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>cli</artifactId>
  <description>The edgewise command: parsing and printing only.</description>

  <properties>
    <!-- ./edgewise asks for "dir", which is quicker to make and ready to run. -->
    <archive.format>tar.gz</archive.format>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.edgewise</groupId>
      <artifactId>coordinator</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.edgewise</groupId>
      <artifactId>advice</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.edgewise</groupId>
      <artifactId>load-tests-live</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
    </dependency>
    <!-- For ArchitectureTest. The archive does not hold it. -->
    <dependency>
      <groupId>dev.edgewise</groupId>
      <artifactId>verticle</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- The JVM archives no class of a signed jar, and keeps megabytes of its digests in the heap. -->
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <delete dir="${project.build.directory}/unsigned"/>
                <macrodef name="unsign">
                  <attribute name="library"/>
                  <sequential>
                    <basename property="@{library}.file" file="${org.bouncycastle:@{library}:jar}"/>
                    <jar destfile="${project.build.directory}/unsigned/${@{library}.file}" modificationtime="2020-01-01T00:00:00">
                      <zipfileset src="${org.bouncycastle:@{library}:jar}" excludes="META-INF/MANIFEST.MF META-INF/BC*"/>
                      <manifest>
                        <attribute name="Multi-Release" value="true"/>
                      </manifest>
                    </jar>
                  </sequential>
                </macrodef>
                <unsign library="bcprov-jdk18on"/>
                <unsign library="bcpkix-jdk18on"/>
                <unsign library="bcutil-jdk18on"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>src/archive/assembly.xml</descriptor>
              </descriptors>
              <formats>
                <format>${archive.format}</format>
              </formats>
              <finalName>edgewise-${project.version}</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <tarLongFileMode>posix</tarLongFileMode>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
            <configuration>
              <!-- These tests mostly wait for timeouts. -->
              <forkCount>3</forkCount>
              <excludes>
                <!-- Minutes of cuts and restarts. .ci/slow-tests runs them, and so does CI. -->
                <exclude>**/SiteFaultsIT.java</exclude>
                <exclude>**/RestartIT.java</exclude>
                <exclude>**/ProcessesIT.java</exclude>
                <exclude>**/CoordinatorIT.java</exclude>
                <exclude>**/TakeoverIT.java</exclude>
                <exclude>**/FailoverIT.java</exclude>
                <exclude>**/SecretsIT.java</exclude>
                <exclude>**/OverloadIT.java</exclude>
                <exclude>**/CacheIT.java</exclude>
                <exclude>**/DemoIT.java</exclude>
                <exclude>**/NomadIT.java</exclude>
                <exclude>**/ClockIT.java</exclude>
                <exclude>**/StuckStatesIT.java</exclude>
                <exclude>**/LocalNodeIT.java</exclude>
                <exclude>**/IsolationIT.java</exclude>
                <exclude>**/ImagesIT.java</exclude>
                <exclude>**/S3IT.java</exclude>
                <exclude>**/SchedulesIT.java</exclude>
                <exclude>**/EventsIT.java</exclude>
                <exclude>**/FunctionsIT.java</exclude>
                <exclude>**/PipelinesIT.java</exclude>
                <exclude>**/DirectoriesIT.java</exclude>
                <exclude>**/VerbsIT.java</exclude>
                <!-- They need the released build, which .ci/compatibility makes. -->
                <exclude>**/compatibility/*IT.java</exclude>
              </excludes>
              <systemPropertyVariables>
                <edgewise.archive>${project.build.directory}/edgewise-${project.version}.tar.gz</edgewise.archive>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
