% A formula of a given size that is true at the positive worlds and false at the negative ones.
% Its nodes are numbered from 0 in prefix order, so that each tree has one numbering.
%
% Input: size/1, positive/1, negative/1, max_depth/1 (optional),
%   world(W,D): W is D steps from the nearest example,
%   atom(A) and label(A,W), with the constants among the atoms: constant/1,
%   modality(M,Width) and entry(M,W,S): the decision diagram at S gives the value of M at W,
%   decision(S,K,V,No,Yes): node S asks whether V satisfies operand K. The leaves are 0 and 1.
#defined max_depth/1. #defined label/2. #defined modality/2. #defined entry/3. #defined decision/5.

node(0..N-1) :- size(N).
arity(atom(A),0) :- atom(A).
arity(neg,1). arity((and;or),2).
arity(modal(M),Width) :- modality(M,Width).

% Generate
1 { op(I,O) : arity(O,K), I+K < N } 1 :- node(I), size(N).

% Define. child(I,K,J): node J is operand K of node I. last(I,E): the subformula at I ends at E.
operands(I,K) :- op(I,O), arity(O,K).
has_operand(I,0..K-1) :- operands(I,K).
child(I,0,I+1) :- has_operand(I,0).
child(I,K+1,E+1) :- child(I,K,J), last(J,E), has_operand(I,K+1), node(E+1).
last(I,I) :- operands(I,0).
last(I,E) :- operands(I,K), child(I,K-1,J), last(J,E).

% Node I lies under at most I modalities, so only worlds that near are needed.
needed(I,W) :- node(I), world(W,D), D <= I.
operand(I,0,W) :- node(I), holds(I+1,W).
operand(I,K,W) :- child(I,K,J), holds(J,W), K > 0.
holds(I,W) :- needed(I,W), op(I,atom(A)), label(A,W).
holds(I,W) :- needed(I,W), op(I,neg), not operand(I,0,W).
holds(I,W) :- needed(I,W), op(I,and), operand(I,0,W), operand(I,1,W).
holds(I,W) :- needed(I,W), op(I,or), operand(I,(0;1),W).
holds(I,W) :- needed(I,W), op(I,modal(M)), entry(M,W,S), accepts(I,S).

% accepts(I,S): from node S of a diagram, the operands of I lead to the leaf 1.
accepts(I,1) :- node(I).
accepts(I,S) :- decision(S,K,V,_,Yes), accepts(I,Yes), operand(I,K,V).
accepts(I,S) :- decision(S,K,V,No,_), accepts(I,No), not operand(I,K,V).
accepts(I,S) :- decision(S,_,_,No,Yes), accepts(I,No), accepts(I,Yes).

modal(I) :- op(I,modal(_)).
under(0,0) :- max_depth(_).
under(J,D) :- under(I,D), child(I,_,J), not modal(I).
under(J,D+1) :- under(I,D), child(I,_,J), modal(I), max_depth(Most), D < Most.

% Test
:- size(N), not last(0,N-1).
:- positive(W), not holds(0,W).
:- negative(W), holds(0,W).
:- max_depth(D), under(I,D), modal(I).

% Each of these shapes has an equivalent that is no larger and no deeper.
binary(I) :- op(I,(and;or)).
constant_at(I) :- op(I,atom(A)), constant(A).
:- op(I,neg), op(I+1,neg).
:- op(I,neg), constant_at(I+1).
:- op(I,neg), modal(I+1), operands(I+1,1).                    % ~<Q>a is [Q]~a
:- binary(I), child(I,_,J), constant_at(J).
:- binary(I), op(I+1,neg), child(I,1,J), op(J,neg).           % De Morgan
:- binary(I), op(I,O), child(I,1,J), op(J,O), O = (and;or).   % chains lean left
:- binary(I), child(I,1,J), last(J,E), E-J+1 > J-I-1.         % the larger operand comes first

% Display
#show op/2.
