<?xml version="1.0" encoding="UTF-8"?>
<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>
<row><c t="str"><v>Organisation name</v></c><c t="str"><v>Registration number</v></c><c t="str"><v>Registration date</v></c><c t="str"><v>Designation</v></c><c t="str"><v>Corporate form</v></c></row>
<row><c t="str"><v>Brightwater Housing Association Limited</v></c><c t="str"><v>L9907</v></c><c t="str"><v>17/09/2003</v></c><c t="str"><v>Non-profit</v></c><c t="str"><v>Charitable company</v></c></row>
<row><c t="str"><v>Beckside Almshouses</v></c><c t="str"><v>A9901</v></c><c t="str"><v>12/01/1976</v></c><c t="str"><v>Non-profit</v></c><c t="str"><v>Unincorporated Charity</v></c></row>
<row><c t="str"><v>Calder Bridge Borough Council</v></c><c t="str"><v>00ZC</v></c><c t="str"><v>01/04/2010</v></c><c t="str"><v>Local authority</v></c><c/></row>
<row><c t="str"><v>Deal Harbour Housing Co-operative Limited</v></c><c t="str"><v>C9902</v></c><c t="str"><v>20/07/1984</v></c><c t="str"><v>Non-profit</v></c><c t="str"><v>Registered society</v></c></row>
<row><c t="str"><v>Fenland Rural Homes CIC</v></c><c><v>9903</v></c><c t="str"><v>05/03/2019</v></c><c t="str"><v>Non-profit</v></c><c t="str"><v>CIC-community interest company</v></c></row>
<row><c t="str"><v>Kennet Supported Living</v></c><c><v>9904</v></c><c t="str"><v>14/10/2021</v></c><c t="str"><v>Non-profit</v></c><c t="str"><v>CIO-Charitable Incorporated Organisation</v></c></row>
<row><c t="str"><v>Thameside Affordable Homes Ltd</v></c><c><v>9905</v></c><c t="str"><v>13/12/2010</v></c><c t="str"><v>Profit</v></c><c t="str"><v>Company</v></c></row>
<row><c t="str"><v>Wharfedale Council</v></c><c t="str"><v>36ZW</v></c><c t="str"><v>01/04/2023</v></c><c t="str"><v>Local authority</v></c><c/></row>
</sheetData></worksheet>
