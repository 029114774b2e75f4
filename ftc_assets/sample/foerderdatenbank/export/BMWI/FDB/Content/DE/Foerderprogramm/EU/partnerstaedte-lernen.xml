<?xml version="1.0" encoding="UTF-8"?>
<document xmlns:xlink="http://www.w3.org/1999/xlink" name="partnerstaedte-lernen" path="/BMWI/FDB/Content/DE/Foerderprogramm/EU" type="gsb:ServiceOffer">
  <property name="gsb:title" type="RichText"><text>&lt;![CDATA[&lt;div xmlns:xlink="http://www.w3.org/1999/xlink"&gt;&lt;p&gt;Partnerstädte lernen voneinander&lt;/p&gt;&lt;/div&gt;]]&gt;</text></property>
  <property name="gsb:teaserText" type="RichText"><text>&lt;![CDATA[&lt;div xmlns:xlink="http://www.w3.org/1999/xlink"&gt;&lt;p&gt;Wenn Ihre Stadt mit einer Partnerstadt zusammenarbeitet, können Sie einen Zuschuss erhalten.&lt;/p&gt;&lt;/div&gt;]]&gt;</text></property>
  <property name="gsb:summary" type="RichText"><text>&lt;![CDATA[&lt;div xmlns:xlink="http://www.w3.org/1999/xlink"&gt;&lt;p&gt;Gefördert werden Reisen und gemeinsame Studien.&lt;/p&gt;&lt;/div&gt;]]&gt;</text></property>
  <property name="gsb:regulatoryFWork" type="RichText"><text>&lt;![CDATA[&lt;div xmlns:xlink="http://www.w3.org/1999/xlink"&gt;&lt;p&gt;Es gelten diese Bedingungen:&lt;/p&gt;&lt;ul&gt;&lt;li&gt;Sie haben noch nicht begonnen.&lt;/li&gt;&lt;li&gt;Die Finanzierung ist gesichert.&lt;/li&gt;&lt;/ul&gt;&lt;/div&gt;]]&gt;</text></property>
  <property name="gsb:bodyText" type="RichText"><text>&lt;![CDATA[&lt;div xmlns:xlink="http://www.w3.org/1999/xlink"&gt;&lt;p&gt;Erfundene Richtlinie Partnerstädte lernen voneinander&lt;br /&gt;vom 10. März 2026&lt;/p&gt;&lt;p&gt;&lt;a xlink:href="target:/BMWI/FDB/Content/DE/ExternerLink/bund"&gt;Weblink zur Richtlinie&lt;/a&gt;&lt;/p&gt;&lt;/div&gt;]]&gt;</text></property>
  <property name="gsb:dateOfIssue" type="String"><value>2026-03-10T09:00:00.000+01:00</value></property>
  <property name="gsb:cl2Processes" type="ClassifiedLinkLists"><classifiedLinkLists>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Foerderart"/></classifierLinks><links><link xlink:href="target:/BMWI/SiteGlobals/Categories/FDB/Foerderart/zuschuss"/></links></classifiedLinkList>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Foerderbereich"/></classifierLinks><links><link xlink:href="target:/BMWI/SiteGlobals/Categories/FDB/Foerderbereich/smart_cities_regionen"/></links></classifiedLinkList>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Foerdergebiet"/></classifierLinks><links><link xlink:href="target:/BMWI/SiteGlobals/Categories/FDB/Foerdergebiet/_bundesweit"/></links></classifiedLinkList>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Foerderberechtigte"/></classifierLinks><links><link xlink:href="target:/BMWI/SiteGlobals/Categories/FDB/Foerderberechtigte/kommune"/><link xlink:href="target:/BMWI/SiteGlobals/Categories/FDB/Foerderberechtigte/oeffentliche_einrichtung"/></links></classifiedLinkList>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Foerdergeber"/></classifierLinks><links><link xlink:href="target:/BMWI/SiteGlobals/Categories/FDB/Foerdergeber/eu"/></links></classifiedLinkList>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Foerderorganisation"/></classifierLinks><links><link xlink:href="target:/BMWI/FDB/Content/DE/Foerdergeber/bund"/></links></classifiedLinkList>
  </classifiedLinkLists></property>
  <property name="gsb:cl2Contacts" type="ClassifiedLinkLists"><classifiedLinkLists>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Kontakt"/></classifierLinks><links><link xlink:href="target:/BMWI/FDB/Content/DE/Kontakt/bund"/></links></classifiedLinkList>
  </classifiedLinkLists></property>
  <property name="gsb:cl2CustServices" type="ClassifiedLinkLists"><classifiedLinkLists>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Link"/></classifierLinks><links><link xlink:href="target:/BMWI/FDB/Content/DE/ExternerLink/bund"/></links></classifiedLinkList>
  </classifiedLinkLists></property>
</document>
