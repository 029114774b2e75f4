<?xml version="1.0" encoding="UTF-8"?>
<document xmlns:xlink="http://www.w3.org/1999/xlink" name="schulhof-gruen" path="/BMWI/FDB/Content/DE/Foerderprogramm/Land/Niedersachsen" type="gsb:ServiceOffer">
  <property name="gsb:title" type="RichText"><text>&lt;![CDATA[&lt;div xmlns:xlink="http://www.w3.org/1999/xlink"&gt;&lt;p&gt;Grüne Schulhöfe&lt;/p&gt;&lt;/div&gt;]]&gt;</text></property>
  <property name="gsb:bodyText" type="RichText"><text>&lt;![CDATA[&lt;div xmlns:xlink="http://www.w3.org/1999/xlink"&gt;&lt;p&gt;Erfundene Richtlinie Grüne Schulhöfe&lt;br /&gt;vom 9. März 2026&lt;/p&gt;&lt;p&gt;&lt;a xlink:href="target:/BMWI/FDB/Content/DE/ExternerLink/land"&gt;Weblink zur Richtlinie&lt;/a&gt;&lt;/p&gt;&lt;/div&gt;]]&gt;</text></property>
  <property name="gsb:dateOfIssue" type="String"><value>2026-03-09T09:00:00.000+01:00</value></property>
  <property name="gsb:cl2Processes" type="ClassifiedLinkLists"><classifiedLinkLists>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Foerderart"/></classifierLinks><links><link xlink:href="target:/BMWI/SiteGlobals/Categories/FDB/Foerderart/zuschuss"/></links></classifiedLinkList>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Foerderbereich"/></classifierLinks><links><link xlink:href="target:/BMWI/SiteGlobals/Categories/FDB/Foerderbereich/umwelt_naturschutz"/></links></classifiedLinkList>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Foerdergebiet"/></classifierLinks><links><link xlink:href="target:/BMWI/SiteGlobals/Categories/FDB/Foerdergebiet/de_ni"/></links></classifiedLinkList>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Foerderberechtigte"/></classifierLinks><links><link xlink:href="target:/BMWI/SiteGlobals/Categories/FDB/Foerderberechtigte/kommune"/><link xlink:href="target:/BMWI/SiteGlobals/Categories/FDB/Foerderberechtigte/bildungseinrichtung"/></links></classifiedLinkList>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Foerdergeber"/></classifierLinks><links><link xlink:href="target:/BMWI/SiteGlobals/Categories/FDB/Foerdergeber/land"/></links></classifiedLinkList>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Foerderorganisation"/></classifierLinks><links><link xlink:href="target:/BMWI/FDB/Content/DE/Foerdergeber/land"/></links></classifiedLinkList>
  </classifiedLinkLists></property>
  <property name="gsb:cl2Contacts" type="ClassifiedLinkLists"><classifiedLinkLists>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Kontakt"/></classifierLinks><links><link xlink:href="target:/BMWI/FDB/Content/DE/Kontakt/land"/></links></classifiedLinkList>
  </classifiedLinkLists></property>
  <property name="gsb:cl2CustServices" type="ClassifiedLinkLists"><classifiedLinkLists>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Link"/></classifierLinks><links><link xlink:href="target:/BMWI/FDB/Content/DE/ExternerLink/land"/></links></classifiedLinkList>
  </classifiedLinkLists></property>
</document>
