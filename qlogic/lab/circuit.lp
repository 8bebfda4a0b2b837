% Values for the inputs of a Boolean circuit that make its goal true.
%
% A literal is a node's number, or its negative for the node's negation. Node 1 is true.
% Input: goal/1, input/1,
%   law(A,B,C): for each shift(S), if the inputs A+S and B+S are true, C+S must be,
%   any(G,L): the gate G is true if some such literal L is,
%   at_least(G,List,K): the gate G is true if K or more of the list's literals are,
%   item(List,I,L): L is literal I of the list, from 0,
%   list(List,N,Least,Most): it has N literals, and its gates ask for between Least and Most.
#defined input/1. #defined law/3. #defined any/2. #defined at_least/3. #defined item/3.
#defined list/4. #defined shift/1.

% Generate
{ holds(I) } :- input(I).

% Define
holds(1).
holds(G) :- any(G,L), holds(L).
holds(G) :- at_least(G,List,K), list(List,N,_,_), counted(List,N,K).

negative(L) :- goal(L), L < 0.
negative(L) :- any(_,L), L < 0.
negative(L) :- item(_,_,L), L < 0.
holds(L) :- negative(L), not holds(-L).

% counted(List,I,K): K or more of the first I literals are true. The solver can learn facts about
% these partial counts, which it cannot about an aggregate. Only those that can matter are kept.
counted(List,0,0) :- list(List,_,_,_).
counted(List,I+1,K) :- counted(List,I,K), list(List,N,Least,_), I < N, K+N-I > Least.
counted(List,I+1,K+1) :- counted(List,I,K), item(List,I,L), holds(L), list(List,_,_,Most), K < Most.

% Test
:- goal(L), not holds(L).
:- law(A,B,C), shift(S), holds(A+S), holds(B+S), not holds(C+S).

% Display
#show chosen(I) : input(I), holds(I).
#show.
