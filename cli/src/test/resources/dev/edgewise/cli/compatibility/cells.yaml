physicalCluster:
  cellTypes:
    BOX: {childCellType: GPU, childCellNumber: 2, isNodeLevel: true}
    SITE: {childCellType: BOX, childCellNumber: 2}
  physicalCells:
  - cellType: SITE
    cellChildren: [{cellAddress: edge-a}, {cellAddress: edge-b, pinnedCellId: cameras}]
virtualClusters:
  lab:
    virtualCells: [{cellType: SITE.BOX, cellNumber: 1}]
    pinnedCells: [{pinnedCellId: cameras}]
