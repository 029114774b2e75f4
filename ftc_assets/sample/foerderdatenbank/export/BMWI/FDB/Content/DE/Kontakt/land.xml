<?xml version="1.0" encoding="UTF-8"?>
<document xmlns:xlink="http://www.w3.org/1999/xlink" name="land" path="/BMWI/FDB/Content/DE/Kontakt" type="gsb:ContactData">
  <property name="gsb:title" type="RichText"><text>&lt;![CDATA[&lt;div xmlns:xlink="http://www.w3.org/1999/xlink"&gt;&lt;p&gt;Förderstelle der Musterländer&lt;/p&gt;&lt;/div&gt;]]&gt;</text></property>
  <property name="gsb:phone" type="String"><value>+49 30 23125-000</value></property>
  <property name="gsb:email" type="String"><value>info@land.example</value></property>
  <property name="gsb:cl2Addresses" type="ClassifiedLinkLists"><classifiedLinkLists>
    <classifiedLinkList><classifierLinks><link xlink:href="target:/BMWI/SiteGlobals/Classifications/Adresse"/></classifierLinks><links><link xlink:href="target:/BMWI/FDB/Content/DE/Adresse/land"/></links></classifiedLinkList>
  </classifiedLinkLists></property>
  <property name="gsb:website" type="LinkList"><links><link xlink:href="target:/BMWI/FDB/Content/DE/ExternerLink/land"/></links></property>
</document>
